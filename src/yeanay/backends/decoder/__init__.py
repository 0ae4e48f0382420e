"""A chat model as a classifier, after AES: one prefill, and no decoding."""

from yeanay.backends.decoder.backend import DecoderBackend

__all__ = ["DecoderBackend"]
