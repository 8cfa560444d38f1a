"""The variables that a server, a module or an agent may see."""

from collections.abc import Mapping

from toolselect.core.clouds import CLOUD_SECRET_VARIABLES
from toolselect.core.secrets import secret_values, secret_variables
from toolselect.suite.context import LoadContext


def without_keys(variables: Mapping[str, str], context: LoadContext) -> dict[str, str]:
    """These variables without the providers' keys, even those copied to another variable."""
    # Any command can name a cloud's model with --model, so its secrets are keys whatever the suite lists.
    key_variables = secret_variables([*context.key_variables, *CLOUD_SECRET_VARIABLES])
    keys = secret_values(key_variables)
    kept = {}
    for name, value in variables.items():
        if name not in key_variables and value.strip() not in keys:
            kept[name] = value
    return kept
