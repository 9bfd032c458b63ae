"""Several PDF pictures as the pages of one file."""

import io
from collections.abc import Sequence


def joined(pictures: Sequence[bytes]) -> bytes:
    if len(pictures) == 1:
        return pictures[0]
    from pypdf import PdfWriter  # which most pictures can do without

    writer, file = PdfWriter(), io.BytesIO()
    for picture in pictures:
        writer.append(io.BytesIO(picture))
    writer.compress_identical_objects()
    writer.write(file)
    return file.getvalue()
