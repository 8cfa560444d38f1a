"""Where `draft` and `import` keep their cases."""

from pathlib import Path


def generated_path(suite_path: Path, kind: str) -> Path:
    return suite_path.parent / suite_path.stem / f"{kind}.yaml"


def generated_paths(suite_path: Path) -> frozenset[Path]:
    """Those that a suite may name."""
    return frozenset(generated_path(suite_path, kind) for kind in ("drafted", "imported"))
