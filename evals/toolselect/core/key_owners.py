"""Whose secret an environment variable holds, as far as its name tells."""

import re

from toolselect.core.hosts import HOSTS
from toolselect.core.secrets import KEY_VARIABLES, OWN_KEY_PREFIX

# A provider's own name marks a variable as its key, and so do these words.
_PROVIDER_OF_WORD = {name.upper(): name for name in HOSTS} | {
    "CLAUDE": "anthropic",
    "GOOGLE": "gemini",
    "TOGETHERAI": "together",
    "MISTRALAI": "mistral",
    "GROK": "xai",
}
_OTHER_SERVICES = re.compile(
    r"""(^|_)(
        GITHUB | GH | GITLAB | BITBUCKET | ACTIONS | CI_JOB | CI_REGISTRY | CIRCLE | BUILDKITE | CODECOV | SONAR
      | AWS | GCP | GCLOUD | CLOUDFLARE | DIGITALOCEAN | HEROKU | VERCEL | NETLIFY | FLY | VAULT | TF_TOKEN | KUBE
      | NPM | NODE_AUTH | PYPI | TWINE | UV_PUBLISH | CARGO | RUBYGEMS | NUGET | DOCKER | DOCKERHUB | SSH | GPG
      | SLACK | DISCORD | TELEGRAM | STRIPE | TWILIO | SENDGRID | SENTRY | DATADOG | DD | JIRA | NOTION | LINEAR
      | SUPABASE | FIREBASE | POSTGRES | MYSQL | MONGODB | REDIS | DATABASE | DJANGO | JWT
      | HF | HUGGINGFACE | HUGGING_FACE | COHERE | PERPLEXITY | REPLICATE | WANDB | LANGSMITH | LANGCHAIN | PINECONE
    )(_|\d|$)""",
    re.VERBOSE,
)
# These are no model's key, even under the provider's own name, as in AZURE_CLIENT_SECRET.
_OTHER_SECRETS = re.compile("PASSWORD|CLIENT_SECRET|SECRET_ACCESS|PRIVATE_KEY|CREDENTIALS|CONNECTION|STORAGE|DEVOPS")


def belongs_elsewhere(variable: str, provider: str) -> bool:
    """Whether the variable plainly holds the secret of some service other than this provider."""
    host = HOSTS[provider]
    if variable.startswith(OWN_KEY_PREFIX) or variable in host.key_variables:
        return False
    if _OTHER_SECRETS.search(variable):
        return True
    named = _providers_named_in(variable)
    # Two hosts that read one variable, as openai and openai-chat do, are one provider.
    if any(HOSTS[name].key_env == host.key_env for name in named):
        return False
    return bool(named) or variable in KEY_VARIABLES or bool(_OTHER_SERVICES.search(variable))


def _providers_named_in(variable: str) -> set[str]:
    words = re.findall("[A-Z]+", variable)
    named = {_PROVIDER_OF_WORD[word] for word in words if word in _PROVIDER_OF_WORD}
    if "azure" in named:
        named.discard("openai")
    return named
