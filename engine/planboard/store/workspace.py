"""Where a workspace is, and what lies in it."""

import os
from dataclasses import dataclass
from pathlib import Path

from ..plan.errors import StorageError

SETTINGS_FILE = "planboard.toml"
_NEW_FILES = {
    SETTINGS_FILE: "# Planboard's settings. The Settings page edits this file; keys go in .env.\n",
    ".gitignore": ".env\n.planboard/\n__pycache__/\n",
}


@dataclass(frozen=True)
class Workspace:
    root: Path

    @classmethod
    def open(cls, folder: str | os.PathLike[str] | None = None) -> "Workspace":
        """That folder, else $PLANBOARD_WORKSPACE, else the current one if it is a workspace, else ~/planboard.

        What is missing is made.
        """
        here = Path.cwd() if Path(SETTINGS_FILE).is_file() else None
        chosen = folder or os.environ.get("PLANBOARD_WORKSPACE") or here or "~/planboard"
        workspace = cls(Path(os.path.expanduser(chosen)).resolve())
        try:
            for each in (workspace.plans, workspace.tools, workspace.docs, workspace.state):
                each.mkdir(parents=True, exist_ok=True)
            for name, text in _NEW_FILES.items():
                if not (workspace.root / name).exists():
                    (workspace.root / name).write_text(text, encoding="utf-8")
            if not (ignore := workspace.state / ".gitignore").exists():
                ignore.write_text("*\n", encoding="utf-8")
        except OSError as error:
            raise StorageError(f"{workspace.root} cannot be used as a workspace: {error.strerror}.") from error
        return workspace

    @property
    def settings_file(self) -> Path:
        return self.root / SETTINGS_FILE

    @property
    def env_file(self) -> Path:
        return self.root / ".env"

    @property
    def plans(self) -> Path:
        return self.root / "plans"

    @property
    def tools(self) -> Path:
        return self.root / "tools"

    @property
    def docs(self) -> Path:
        return self.root / "docs"

    @property
    def state(self) -> Path:
        """Runs and versions."""
        return self.root / ".planboard"
