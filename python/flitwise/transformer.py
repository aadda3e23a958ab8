"""Language models, from Hugging Face configs."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from . import _core
from .records import Shape

Config = str | os.PathLike[str] | Mapping[str, Any]


class Transformer:
    """A model, from the path of its config.json or of its folder, or from that file as a dict.

    `notes` says what the config asks for that Flitwise leaves out or assumes.
    """

    def __init__(self, config: Config | bytes) -> None:
        if isinstance(config, str | os.PathLike):
            self._handle, shape, notes = _core.open_transformer(os.fsencode(config))
            path = Path(config)
            self._text = (path / "config.json" if path.is_dir() else path).read_bytes()
        else:
            self._text = config if isinstance(config, bytes) else json.dumps(dict(config)).encode()
            self._handle, shape, notes = _core.open_transformer(json=self._text)
        self.shape = Shape(**shape)
        self.notes = tuple(notes)

    def __repr__(self) -> str:
        return f"<Transformer {self.shape.model_type!r} of {self.shape.parameters:,} parameters>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Transformer, (self._text,)
