"""Views of saved results."""
