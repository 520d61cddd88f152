"""Marks that the hooks of parallel calls leave for each other, without a lock."""

import os


class Marks:
    """A list of marks, each one line of ASCII. This one is kept in memory."""

    def __init__(self) -> None:
        self._marks: list[str] = []

    def read(self) -> list[str]:
        return list(self._marks)

    def add(self, *marks: str) -> list[str]:
        """Append the marks, and return all that stood before them."""
        before = self.read()
        self._marks += marks
        return before

    def replace(self, marks: list[str]) -> None:
        self._marks = list(marks)

    def claim(self, marks: list[str]) -> list[str]:
        """Add the marks, and return those that are new. Of several callers, only one gets a mark."""
        known = set(self.read())
        if new := [mark for mark in dict.fromkeys(marks) if mark not in known]:
            known = set(self.add(*new))
        return [mark for mark in new if mark not in known]


class Journal(Marks):
    """Marks in a file. The system puts appends in order, which settles who came first."""

    def __init__(self, file: str) -> None:
        self._file = file

    def read(self) -> list[str]:
        try:
            with open(self._file, "rb") as file:
                return file.read().decode(errors="replace").splitlines()
        except (FileNotFoundError, NotADirectoryError):
            return []

    def add(self, *marks: str) -> list[str]:
        data = "".join(f"{mark}\n" for mark in marks).encode()
        os.makedirs(os.path.dirname(self._file), mode=0o700, exist_ok=True)
        descriptor = os.open(self._file, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            if os.write(descriptor, data) < len(data):
                raise OSError("A mark was cut short.")
            start = os.lseek(descriptor, 0, os.SEEK_CUR) - len(data)
            return os.pread(descriptor, start, 0).decode(errors="replace").splitlines()
        finally:
            os.close(descriptor)

    def replace(self, marks: list[str]) -> None:
        if marks == self.read():
            return
        if os.path.exists(self._file):
            os.unlink(self._file)
        if marks:
            self.add(*marks)
