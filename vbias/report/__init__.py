"""Pages, and the book that is built from them."""
