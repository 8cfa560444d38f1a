"""What `prune` would remove, in words."""

from toolselect.core.location import display_path
from toolselect.jobs.prune.job import Pruning
from toolselect.wording import count, printable


def describe_pruning(pruning: Pruning) -> str:
    if not pruning.gathered:
        return _describe_removal(pruning)
    answers = count(pruning.gathered, "answer")
    gathering = f"To bring into {display_path(pruning.folder)}: {answers} from before the suite was moved.\n"
    return printable(gathering) + _describe_removal(pruning)


def _describe_removal(pruning: Pruning) -> str:
    if not pruning.files:
        return f"Nothing to prune: {count(pruning.kept, 'answer is', 'answers are')} in use.\n"
    lines = ["To remove:"]
    for model, answers in pruning.superseded.items():
        lines.append(f"  {count(answers, 'superseded answer')} of {model}")
    for model, answers in pruning.unused.items():
        lines.append(f"  {count(answers, 'answer')} of {model} that no case asks for")
    if not pruning.superseded and not pruning.unused:
        lines.append("  copies, and tool lists that no answer uses")
    lines.append("From:")
    lines += [f"  {display_path(path)}" for path in pruning.files]
    lines.append(f"{count(pruning.kept, 'answer')} in use will stay.")
    return printable("\n".join(lines) + "\n")
