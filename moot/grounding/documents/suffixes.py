"""The formats that moot knows by a file's name."""

MARKDOWN = (".md", ".markdown", ".mdown", ".mdx", ".qmd", ".rmd")
PLAIN = (".txt", ".text", ".log")
HTML = (".html", ".htm", ".xhtml")
VALUES = (".csv", ".tsv")
OFFICE = (
    *(".docx", ".docm", ".doc", ".odt", ".rtf", ".pptx", ".ppsx", ".ppt", ".odp"),
    *(".xlsx", ".xlsm", ".xls", ".ods"),
)
PANDOC = {".rst": "rst", ".org": "org", ".ipynb": "ipynb", ".tex": "latex", ".adoc": "asciidoc"}
"""With Pandoc's name for each."""
CODE = (
    *(".py", ".pyi", ".js", ".mjs", ".jsx", ".ts", ".tsx", ".vue", ".c", ".h", ".cc", ".cpp"),
    *(".hpp", ".cs", ".java", ".kt", ".scala", ".swift", ".go", ".rs", ".zig", ".rb", ".php"),
    *(".pl", ".lua", ".r", ".jl", ".m", ".hs", ".ml", ".ex", ".exs", ".erl", ".clj", ".el"),
    *(".lisp", ".dart", ".sql", ".sh", ".bash", ".zsh", ".fish", ".ps1", ".bat", ".nix", ".tf"),
    *(".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".conf", ".xml", ".css"),
)
TYPED = (*MARKDOWN, *PLAIN, *CODE)
"""What is written in a text editor, and so may be empty, and is never large."""
MAIL = (".eml", ".msg", ".mbox")
PICTURES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".webp", ".heic", ".heif", ".gif", ".bmp")
NOTES = (*TYPED, *HTML, *VALUES, *OFFICE, *PANDOC, *MAIL, *PICTURES, ".pdf", ".epub")
