"""The libraries that parse other formats. Each runs in a process of its own.

They were chosen on `tests/grounding/cases`. anydoc is small, and what it misses can be marked in
the file first. It misreads two columns in a PDF, so liteparse has those. Pandoc misreads RTF's
accents and the formulas of `odt` and slides, so it has no office format. kreuzberg, markitdown,
docling and html-to-markdown lose exponents, fractions or merged cells in HTML, which is why moot
lays HTML out itself. python-calamine drops cell formats: 15.5% reads 0.155.
"""
