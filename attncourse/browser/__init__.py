"""The shipped translators in NumPy alone, for a page that has neither torch nor sentencepiece."""
