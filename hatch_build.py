"""Bundles the view while the package is built, so that installing needs no Node."""

import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleView(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        root = Path(self.root)
        if (root / "PKG-INFO").exists():
            return  # An sdist holds the bundle already.
        # The deno package's own finder fails under pip's build isolation.
        deno = shutil.which("deno")
        if deno is None:
            raise RuntimeError("Bundling the view needs the `deno` package on the PATH.")
        subprocess.run([deno, "task", "build"], cwd=root / "web", check=True)
