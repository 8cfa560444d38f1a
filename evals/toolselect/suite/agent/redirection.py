"""The environment that points a program at the listener, with dummy keys."""

from toolselect.core.hosts import HOSTS

DUMMY_KEY = "toolselect-dummy-key"

# Variables that some frameworks prefer to the vendors' own, each with the provider that it is for.
_OTHER_ADDRESSES = {
    "OPENAI_API_BASE": "openai",
    "ANTHROPIC_API_URL": "anthropic",
    "ANTHROPIC_API_BASE": "anthropic",
    "GEMINI_API_BASE": "gemini",
    "GROQ_API_BASE": "groq",
    "DEEPSEEK_API_BASE": "deepseek",
    "OPENROUTER_API_BASE": "openrouter",
    "AZURE_API_BASE": "azure",
    "OLLAMA_BASE_URL": "ollama",
    "OLLAMA_API_BASE": "ollama",
}
_OTHER_KEYS = ("GOOGLE_API_KEY", "GOOGLE_GENERATIVE_AI_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY")
_REMOVED = ("AWS_SESSION_TOKEN", "AWS_PROFILE", "OPENAI_PROXY", "ANTHROPIC_PROXY")
_SWITCHES = {
    "NODE_USE_ENV_PROXY": "1",
    "AWS_EC2_METADATA_DISABLED": "true",
    "NO_GCE_CHECK": "true",
    # Bytecode is keyed on size and whole seconds, and so could hide a quick edit.
    "PYTHONDONTWRITEBYTECODE": "1",
    # Tools or enum values that come from a set then keep their order.
    "PYTHONHASHSEED": "0",
    # The proxy would refuse traces anyway, and their retries take long.
    "OPENAI_AGENTS_DISABLE_TRACING": "1",
    "LANGSMITH_TRACING": "false",
    "LANGCHAIN_TRACING_V2": "false",
    "OTEL_SDK_DISABLED": "true",
}


def redirected(environment: dict[str, str], address: str, allowed_hosts: list[str]) -> dict[str, str]:
    """`address` is the listener's host and port. Each provider gets a path of its own there, which tells them apart."""
    url = f"http://{address}"
    variables = {name: value for name, value in environment.items() if name not in _REMOVED}
    for provider, host in reversed(HOSTS.items()):
        if host.url_env:
            variables[host.url_env] = _address_for(provider, url)
        if host.key_env:
            variables[host.key_env] = DUMMY_KEY
    variables |= {name: _address_for(provider, url) for name, provider in _OTHER_ADDRESSES.items()}
    variables |= dict.fromkeys(_OTHER_KEYS, DUMMY_KEY)
    # Amazon's SDK sends no bearer token over plain HTTP. Without one, it signs with the dummy keys.
    del variables["AWS_BEARER_TOKEN_BEDROCK"]
    # Other ports on loopback are refused too, since a local model there would make the program run its tools.
    proxies = dict.fromkeys(("http_proxy", "https_proxy", "all_proxy"), url)
    proxies["no_proxy"] = ",".join([address, *allowed_hosts])
    variables |= proxies | {name.upper(): value for name, value in proxies.items()}
    return variables | _SWITCHES | {"TOOLSELECT_LISTENER": url}


def provider_in(path: str) -> str | None:
    """The provider whose address a request went to."""
    first = path.lstrip("/").partition("/")[0]
    return first if first in HOSTS else None


def _address_for(provider: str, url: str) -> str:
    host = HOSTS[provider]
    has_version = host.url.endswith("/v1") and not host.url_env_path
    return f"{url}/{provider}/v1" if has_version else f"{url}/{provider}"
