"""The providers that a model string can name. Adding a host is one row."""

from msgspec import Struct

from toolselect.core.clouds import AWS, AZURE, GCP, Cloud


class Host(Struct, frozen=True, kw_only=True):
    """A provider: its address, the wire format that it speaks, its key, and its own limits."""

    wire: str
    """A key of `providers.wires.WIRES`."""
    url: str
    """The usual address. Empty where each user has their own."""
    url_env: str | None = None
    """The environment variable that gives another address."""
    url_env_path: str = ""
    """What follows an address from `url_env`, where that variable holds the host alone."""
    key_env: str | None = None
    """The environment variable that holds the key."""
    other_key_env: str | None = None
    """Another such variable. Where both are set this one is used, as in the provider's own SDK."""
    token_env: str | None = None
    """The variable whose value is sent as a bearer token. It is tried last, unless it is also one of those two."""
    headers_env: str | None = None
    """The variable that holds more headers, one on each line."""
    cloud: Cloud | None = None
    """Where to sign in when no key is set."""
    key_header: str | None = None
    """The header that takes the bare key, where the host does not authenticate as its wire format does."""
    prices: str | None = None
    """The host's id in genai-prices."""
    local: bool = False
    """Whether it is a server that users run themselves, which costs nothing and may want no key."""
    max_tools: int | None = None
    reported_max_tools: int | None = None
    """A limit that only third parties report, so it earns a warning and no refusal."""
    ignored_choices: tuple[str, ...] = ()
    """The forms of tool_choice that the host drops without a word. `name` stands for any named tool."""
    cuts_prompts: bool = False
    """Whether it shortens a prompt that is too long for its context, and answers without saying so."""
    limit_names: tuple[str, ...] = ("max_tokens",)
    """On Chat Completions, the names under which it obeys a limit on output tokens. The first is the usual one."""
    seed_name: str = "seed"
    """On Chat Completions, its name for the seed."""

    @property
    def key_variables(self) -> list[str]:
        """The variables that may hold the key. The first that is set is used."""
        return [name for name in (self.other_key_env, self.key_env, self.token_env) if name]

    @property
    def is_vertex(self) -> bool:
        """Vertex takes its makers' formats at paths of its own, and every key as a bearer token."""
        return self.cloud is GCP


_EITHER_LIMIT_NAME = ("max_tokens", "max_completion_tokens")

HOSTS = {
    "openai": Host(
        wire="responses",
        url="https://api.openai.com/v1",
        url_env="OPENAI_BASE_URL",
        key_env="OPENAI_API_KEY",
        headers_env="OPENAI_CUSTOM_HEADERS",
        prices="openai",
    ),
    "openai-chat": Host(
        wire="chat",
        url="https://api.openai.com/v1",
        url_env="OPENAI_BASE_URL",
        key_env="OPENAI_API_KEY",
        headers_env="OPENAI_CUSTOM_HEADERS",
        prices="openai",
        reported_max_tools=128,
        limit_names=("max_completion_tokens",),
    ),
    "anthropic": Host(
        wire="anthropic",
        url="https://api.anthropic.com",
        url_env="ANTHROPIC_BASE_URL",
        key_env="ANTHROPIC_API_KEY",
        token_env="ANTHROPIC_AUTH_TOKEN",
        headers_env="ANTHROPIC_CUSTOM_HEADERS",
        prices="anthropic",
    ),
    "gemini": Host(
        wire="gemini",
        url="https://generativelanguage.googleapis.com",
        url_env="GOOGLE_GEMINI_BASE_URL",
        key_env="GEMINI_API_KEY",
        other_key_env="GOOGLE_API_KEY",
        prices="google",
        max_tools=512,
    ),
    "bedrock": Host(
        wire="bedrock",
        url="https://bedrock-runtime.{region}.amazonaws.com",
        url_env="AWS_ENDPOINT_URL_BEDROCK_RUNTIME",
        key_env="AWS_BEARER_TOKEN_BEDROCK",
        cloud=AWS,
        prices="aws",
    ),
    "vertex": Host(
        wire="gemini",
        url="https://aiplatform.googleapis.com",
        url_env="GOOGLE_VERTEX_BASE_URL",
        key_env="CLOUDSDK_AUTH_ACCESS_TOKEN",
        cloud=GCP,
        prices="google",
        max_tools=512,
    ),
    "vertex-anthropic": Host(
        wire="anthropic",
        url="https://aiplatform.googleapis.com",
        url_env="ANTHROPIC_VERTEX_BASE_URL",
        key_env="CLOUDSDK_AUTH_ACCESS_TOKEN",
        headers_env="ANTHROPIC_CUSTOM_HEADERS",
        cloud=GCP,
        prices="google",
    ),
    "openrouter": Host(
        wire="chat",
        url="https://openrouter.ai/api/v1",
        url_env="OPENROUTER_BASE_URL",
        key_env="OPENROUTER_API_KEY",
        prices="openrouter",
        limit_names=_EITHER_LIMIT_NAME,
    ),
    "ollama": Host(
        wire="chat",
        url="http://localhost:11434/v1",
        url_env="OLLAMA_HOST",
        url_env_path="/v1",
        local=True,
        ignored_choices=("required", "none", "name"),
        cuts_prompts=True,
    ),
    "azure": Host(
        wire="chat",
        url="",
        url_env="AZURE_OPENAI_ENDPOINT",
        url_env_path="/openai/v1",
        key_env="AZURE_OPENAI_API_KEY",
        other_key_env="AZURE_OPENAI_AD_TOKEN",
        token_env="AZURE_OPENAI_AD_TOKEN",
        headers_env="OPENAI_CUSTOM_HEADERS",
        cloud=AZURE,
        key_header="api-key",
        prices="azure",
        reported_max_tools=128,
        limit_names=("max_completion_tokens",),
    ),
    "azure-responses": Host(
        wire="responses",
        url="",
        url_env="AZURE_OPENAI_ENDPOINT",
        url_env_path="/openai/v1",
        key_env="AZURE_OPENAI_API_KEY",
        other_key_env="AZURE_OPENAI_AD_TOKEN",
        token_env="AZURE_OPENAI_AD_TOKEN",
        headers_env="OPENAI_CUSTOM_HEADERS",
        cloud=AZURE,
        key_header="api-key",
        prices="azure",
    ),
    "groq": Host(
        wire="chat",
        url="https://api.groq.com/openai/v1",
        url_env="GROQ_BASE_URL",
        url_env_path="/openai/v1",
        key_env="GROQ_API_KEY",
        prices="groq",
        limit_names=_EITHER_LIMIT_NAME,
        max_tools=128,
    ),
    "together": Host(
        wire="chat",
        url="https://api.together.ai/v1",
        url_env="TOGETHER_BASE_URL",
        key_env="TOGETHER_API_KEY",
        prices="together",
    ),
    "fireworks": Host(
        wire="chat",
        url="https://api.fireworks.ai/inference/v1",
        url_env="FIREWORKS_BASE_URL",
        key_env="FIREWORKS_API_KEY",
        prices="fireworks",
        limit_names=_EITHER_LIMIT_NAME,
    ),
    "deepseek": Host(
        wire="chat",
        url="https://api.deepseek.com",
        url_env="DEEPSEEK_BASE_URL",
        key_env="DEEPSEEK_API_KEY",
        prices="deepseek",
    ),
    "mistral": Host(
        wire="chat",
        url="https://api.mistral.ai/v1",
        url_env="MISTRAL_BASE_URL",
        key_env="MISTRAL_API_KEY",
        prices="mistral",
        seed_name="random_seed",
    ),
    "xai": Host(
        wire="chat",
        url="https://api.x.ai/v1",
        url_env="XAI_BASE_URL",
        key_env="XAI_API_KEY",
        prices="x-ai",
        reported_max_tools=200,
    ),
    "cerebras": Host(
        wire="chat",
        url="https://api.cerebras.ai/v1",
        url_env="CEREBRAS_BASE_URL",
        url_env_path="/v1",
        key_env="CEREBRAS_API_KEY",
        prices="cerebras",
        limit_names=_EITHER_LIMIT_NAME,
    ),
    "vllm": Host(
        wire="chat",
        url="http://localhost:8000/v1",
        url_env="VLLM_BASE_URL",
        key_env="VLLM_API_KEY",
        local=True,
        limit_names=_EITHER_LIMIT_NAME,
    ),
    "llamacpp": Host(
        wire="chat",
        url="http://localhost:8080/v1",
        url_env="LLAMACPP_BASE_URL",
        key_env="LLAMA_API_KEY",
        local=True,
        ignored_choices=("name",),
    ),
    "lmstudio": Host(
        wire="chat",
        url="http://localhost:1234/v1",
        url_env="LMSTUDIO_BASE_URL",
        key_env="LM_API_TOKEN",
        local=True,
        ignored_choices=("name",),
        cuts_prompts=True,
    ),
}
