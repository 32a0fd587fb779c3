"""The list of the files that Deadpan wrote in a folder, which are all that `--overwrite` may delete."""

from pathlib import Path

CONTENTS_FILE = "deadpan-files.txt"


def files_in(folder: Path) -> list[str]:
    return sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*") if not file.is_dir())


def record_contents(folder: Path) -> None:
    (folder / CONTENTS_FILE).write_text("\n".join(files_in(folder)) + "\n", encoding="utf-8")
