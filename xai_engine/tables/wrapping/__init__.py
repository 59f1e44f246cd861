"""The user's own trained model, behind one way of asking it."""

from xai_engine.tables.wrapping.wrapped import Wrapped

__all__ = ["Wrapped"]
