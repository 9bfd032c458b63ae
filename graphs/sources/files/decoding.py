"""A file's bytes as text."""

from bs4.dammit import UnicodeDammit

from ...errors import InputError


def decoded(data: bytes, declared: str | None = None) -> str:
    """Return the text, with \\n for line ends. A byte order mark outranks what is `declared`."""
    encodings = [declared or "utf-8", "utf-8", "windows-1252"]
    # Tools declare UTF-16 of text that is then saved as UTF-8. True UTF-16 has its mark.
    text = UnicodeDammit(
        data, user_encodings=encodings, exclude_encodings=["utf-16"]
    ).unicode_markup
    if not text or not text.strip():
        raise InputError("The file is empty.")
    if "\0" in text:
        raise InputError("This is not plain text. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")
