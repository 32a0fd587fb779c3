"""Finding a model by name. Only `hf://owner/name[@revision]` touches the network."""

import re
from os import PathLike
from pathlib import Path

from deadpan.errors import DeadpanError
from deadpan.model.manifest import MANIFEST_FILE, TOKENIZER_FILE

PREFIX = "hf://"
_ADDRESS = re.compile(rf"{PREFIX}(?P<repository>[\w.-]+/[\w.-]+)(@(?P<revision>\w[\w./-]*))?", re.ASCII)
# Data alone: a repository's code and pickles are never even fetched.
_FILES = [
    *(MANIFEST_FILE, TOKENIZER_FILE, "config.json", "tokenizer_config.json"),
    *("float32.onnx", "int8.onnx", "model.safetensors", "heads.safetensors", "int8.safetensors"),
]


def model_folder(name: str | PathLike[str]) -> Path:
    """A repository is fetched into Hugging Face's cache, which also serves when the Hub is out of reach."""
    if not (isinstance(name, str) and name.startswith(PREFIX)):
        return Path(name)
    if not (address := _ADDRESS.fullmatch(name)) or ".." in name:
        raise DeadpanError(f"{name} is not a repository. Write it as {PREFIX}owner/name, or add @revision.")
    return _download(name, address["repository"], address["revision"])


def _download(name: str, repository: str, revision: str | None) -> Path:
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    try:
        # First, so that another library's model is refused before its weights come.
        manifest = hf_hub_download(repository, MANIFEST_FILE, revision=revision)
        commit = Path(manifest).parent.name
        return Path(snapshot_download(repository, revision=commit, allow_patterns=_FILES))
    except errors.RevisionNotFoundError:
        problem = f"the repository has no revision {revision!r}. Give a branch, a tag or a commit."
    except errors.RepositoryNotFoundError:
        problem = "there is no such repository, or it is not open to you. Check the name, or `hf auth login`."
    except errors.RemoteEntryNotFoundError:
        problem = f"it holds no {MANIFEST_FILE}, and so no detector. An encoder goes to `train --encoder`."
    except Exception as error:  # the client's faults, the transport's and the disk's share no other base
        reason = next(iter(str(error).strip().splitlines()), type(error).__name__)
        problem = f"{reason} Check the connection and HF_HUB_OFFLINE, or give a model folder."
    raise DeadpanError(f"{name} does not load: {problem}")
