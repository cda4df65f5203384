"""Long Markdown. Thousands of brackets that never close can keep the parser busy for minutes."""

from moot.grounding.documents.converters.process import Converted, Part, serve
from moot.text.markdown import to_html


def convert(data: bytes) -> Converted:
    return Converted([Part(html=to_html(data.decode()))])


if __name__ == "__main__":
    serve(convert)
