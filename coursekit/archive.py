"""Files held in memory, and a zip of them."""

import io
import zipfile
from collections.abc import Mapping

from coursekit.material import as_bytes

Files = dict[str, str | bytes]


def zipped(files: Mapping[str, str | bytes]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # undated, so that the same files give the same bytes
            entry.external_attr = (0o100755 if content[:2] == "#!" else 0o100644) << 16
            archive.writestr(entry, as_bytes(content), zipfile.ZIP_DEFLATED)
    return packed.getvalue()
