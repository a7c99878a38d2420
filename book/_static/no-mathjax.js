// The book has no typeset formulas. This stands in for MathJax, so that pages need no network.
