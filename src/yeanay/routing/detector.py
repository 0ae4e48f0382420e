"""py3langid's language detector, opened in milliseconds.

Its tables are shipped compressed, and unpacking them takes half a second and 80 MB. So that is done once, into the
cache, and each process maps the file.
"""

import io
import lzma
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from py3langid import __version__
from py3langid.langid import MODEL_DIR, MODEL_FILE, LanguageIdentifier

from yeanay.backends.encoder.cache import cache_folder
from yeanay.files import replacing


@cache
def detector() -> LanguageIdentifier:
    """The detector. Its `rank` gives each language's probability."""
    tables = _tables(cache_folder() / f"py3langid-{__version__}.npy")
    return LanguageIdentifier(
        tables["ptc"],
        tables["pc"],
        tables["classes"].tolist(),
        # It looks these up byte by byte, which is quicker in a memoryview than in an array.
        tables["nextmove"].data,
        tables["out_feat"].data,
        tk_row=tables["nextmove_row"].data,
        norm_probs=True,
    )


def _tables(path: Path) -> np.ndarray:
    """One record, with a field for each table."""
    with suppress(OSError, ValueError, EOFError):  # missing or cut short
        return np.asarray(np.load(path, mmap_mode="r"))
    arrays = dict(np.load(io.BytesIO(lzma.decompress((MODEL_DIR / MODEL_FILE).read_bytes()))))
    fields = np.dtype([(name, array.dtype, array.shape) for name, array in arrays.items()], align=True)
    tables = np.array(tuple(arrays.values()), fields)
    with suppress(OSError), replacing(path) as draft:  # an export runs without a cache
        np.save(draft, tables)
    return tables
