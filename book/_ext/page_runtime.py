"""Python for the pages: Pyodide and NumPy at pinned versions, a part of the package, and three models."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from sentencepiece import SentencePieceProcessor

import attncourse

PYODIDE, NUMPY = "314.0.8", "2.6.0rc1"
SHA256 = {
    f"pyodide-{PYODIDE}.tgz": "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    f"numpy-{NUMPY}-cp314-cp314-pyemscripten_2026_0_wasm32.whl": (
        "e716de8a724cf127b8a0accf200d13cc1f985021dfa99894085ea60c16755da8"
    ),
}
PYODIDE_FILES = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
MODELS = ("hindi-fixed", "hindi-luong", "hindi-transformer")
MODULES = ("__init__.py", "errors.py", "browser/*.py", "corpora/*.*", "exercises/*.py", "exercises/chapters/*")
PACKAGE, BOOK = Path(attncourse.__file__).parent, Path(__file__).parents[1]
CACHE = BOOK.parent / ".runtime"


def fetch() -> str:
    """Fill the cache. Returns why that failed, or "" if all is there."""
    if os.environ.get("ATTNCOURSE_RUNTIME") == "off":
        return "ATTNCOURSE_RUNTIME is off"
    npm = [shutil.which("npm") or "npm", "pack", f"pyodide@{PYODIDE}", "--fetch-retries=0", "--fetch-timeout=30000"]
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:", "--retries=0"]
    pip += ["--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32", f"numpy=={NUMPY}"]
    for (name, digest), command in zip(SHA256.items(), (npm, pip), strict=True):
        if _is_whole(CACHE / name, digest):
            continue
        try:
            CACHE.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                subprocess.run(command, cwd=scratch, capture_output=True, check=True, timeout=300)
                if not _is_whole(Path(scratch, name), digest):
                    return f"{name} arrived damaged"
                Path(scratch, name).replace(CACHE / name)
        except (OSError, subprocess.SubprocessError):
            return f"{name} could not be fetched, which needs npm and a connection"
    return ""


def _is_whole(path: Path, digest: str) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == digest


def install(folder: Path) -> dict[str, Any]:
    """Write all that the worker loads, and return the sizes that its progress bar needs."""
    folder.mkdir(parents=True, exist_ok=True)
    pyodide, numpy = SHA256
    with tarfile.open(CACHE / pyodide) as archive:
        for name in PYODIDE_FILES:
            (folder / name).write_bytes(archive.extractfile(f"package/{name}").read())  # type: ignore[union-attr]
    shutil.copy(CACHE / numpy, folder)
    with zipfile.ZipFile(folder / "course.zip", "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as course:
        course.write(BOOK / "_static/live/page.py", "page.py")
        for path in (path for pattern in MODULES for path in sorted(PACKAGE.glob(pattern))):
            course.write(path, path.relative_to(PACKAGE.parent))
    python = sum((folder / name).stat().st_size for name in (*PYODIDE_FILES, numpy, "course.zip"))
    for name in MODELS:
        model = PACKAGE / "pretrained" / name
        pieces = SentencePieceProcessor(model_proto=(model / "tokenizer.model").read_bytes())
        card = json.loads((model / "model.json").read_bytes()) | {"pieces": pieces.id_to_piece([*range(len(pieces))])}
        (folder / f"{name}.json").write_text(json.dumps(card), encoding="utf-8")
        shutil.copy(model / "weights.safetensors", folder / f"{name}.safetensors")
    return {"numpy": numpy, "python": python, "sizes": {p.name: p.stat().st_size for p in folder.glob("hindi-*")}}
