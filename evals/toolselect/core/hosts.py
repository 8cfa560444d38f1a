"""The providers that a model string can name. Adding a host is one row."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Host:
    wire: str
    url: str
    key_env: str | None
    url_env: str | None = None
    url_env_path: str = ""
    """What follows an address from `url_env`, where that variable holds the host alone."""
    other_key_env: str | None = None
    key_header: str = "authorization"
    prices: str | None = None
    """The host's id in genai-prices."""
    local: bool = False
    max_tools: int | None = None
    reported_max_tools: int | None = None
    """A limit that only third parties report, so it earns a warning and no refusal."""
    ignored_choices: tuple[str, ...] = ()
    """The forms of tool_choice that the host drops without a word. `name` stands for any named tool."""
    cuts_prompts: bool = False


def _chat(url: str, key_env: str, url_env: str, prices: str) -> Host:
    return Host("chat", url, key_env, url_env, prices=prices)


_OPENAI = ("https://api.openai.com/v1", "OPENAI_API_KEY", "OPENAI_BASE_URL")

HOSTS = {
    "openai": Host("responses", *_OPENAI, prices="openai"),
    "openai-chat": Host("chat", *_OPENAI, prices="openai", reported_max_tools=128),
    "anthropic": Host(
        "anthropic",
        "https://api.anthropic.com",
        "ANTHROPIC_API_KEY",
        "ANTHROPIC_BASE_URL",
        key_header="x-api-key",
        prices="anthropic",
    ),
    "gemini": Host(
        "gemini",
        "https://generativelanguage.googleapis.com",
        "GEMINI_API_KEY",
        "GOOGLE_GEMINI_BASE_URL",
        other_key_env="GOOGLE_API_KEY",
        key_header="x-goog-api-key",
        prices="google",
        max_tools=512,
    ),
    "bedrock": Host(
        "bedrock",
        "https://bedrock-runtime.{region}.amazonaws.com",
        "AWS_BEARER_TOKEN_BEDROCK",
        "AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        prices="aws",
        ignored_choices=("none",),
    ),
    "openrouter": _chat("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", "OPENROUTER_BASE_URL", "openrouter"),
    "ollama": Host(
        "chat",
        "http://localhost:11434/v1",
        None,
        "OLLAMA_HOST",
        "/v1",
        local=True,
        ignored_choices=("required", "none", "name"),
        cuts_prompts=True,
    ),
    "azure": Host(
        "chat",
        "",
        "AZURE_OPENAI_API_KEY",
        "AZURE_OPENAI_ENDPOINT",
        "/openai/v1",
        key_header="api-key",
        prices="azure",
        reported_max_tools=128,
    ),
    "groq": Host(
        "chat",
        "https://api.groq.com/openai/v1",
        "GROQ_API_KEY",
        "GROQ_BASE_URL",
        "/openai/v1",
        prices="groq",
        max_tools=128,
    ),
    "together": _chat("https://api.together.ai/v1", "TOGETHER_API_KEY", "TOGETHER_BASE_URL", "together"),
    "fireworks": _chat("https://api.fireworks.ai/inference/v1", "FIREWORKS_API_KEY", "FIREWORKS_BASE_URL", "fireworks"),
    "deepseek": _chat("https://api.deepseek.com", "DEEPSEEK_API_KEY", "DEEPSEEK_BASE_URL", "deepseek"),
    "mistral": _chat("https://api.mistral.ai/v1", "MISTRAL_API_KEY", "MISTRAL_BASE_URL", "mistral"),
    "xai": Host("chat", "https://api.x.ai/v1", "XAI_API_KEY", "XAI_BASE_URL", prices="x-ai", reported_max_tools=200),
    "cerebras": Host(
        "chat", "https://api.cerebras.ai/v1", "CEREBRAS_API_KEY", "CEREBRAS_BASE_URL", "/v1", prices="cerebras"
    ),
    "vllm": Host("chat", "http://localhost:8000/v1", "VLLM_API_KEY", "VLLM_BASE_URL", local=True),
    "llamacpp": Host(
        "chat", "http://localhost:8080/v1", "LLAMA_API_KEY", "LLAMACPP_BASE_URL", local=True, ignored_choices=("name",)
    ),
    "lmstudio": Host(
        "chat",
        "http://localhost:1234/v1",
        "LM_API_TOKEN",
        "LMSTUDIO_BASE_URL",
        local=True,
        ignored_choices=("name",),
        cuts_prompts=True,
    ),
}
