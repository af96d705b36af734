"""The page, the API reference and their files. Only these responses pay for the page's headers."""

import re
from base64 import b64encode
from hashlib import sha256
from pathlib import Path
from string import Template

from starlette.middleware.gzip import GZipMiddleware
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import BaseRoute, Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import Scope

_WEB = Path(__file__).parent.parent / "web"
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Permissions-Policy": "camera=(), microphone=(), geolocation=()",
}
_POLICY = (
    "default-src 'none'; script-src 'self'{hashes}; style-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
)
# With no trusted type allowed, the browser itself refuses to turn any string into markup.
_PAGE_POLICY = _POLICY + "img-src 'self'; require-trusted-types-for 'script'; trusted-types 'none'"
_DOCS_POLICY = _POLICY + "img-src 'self' data:"
_IMPORT_MAP = re.compile(r'<script type="importmap">(.*?)</script>', re.DOTALL)


def routes() -> list[BaseRoute]:
    """The files' address changes with their content, so a browser may keep them for good."""
    files = sorted(path for path in _WEB.rglob("*") if path.is_file())
    static = "static/" + sha256(b"".join(path.read_bytes() for path in files)).hexdigest()[:12]
    # Named up front, the modules load side by side and not one import after another.
    preloads = "\n".join(
        f'<link rel="modulepreload" href="{static}/{path.relative_to(_WEB).as_posix()}" />'
        for path in files
        if path.suffix in (".js", ".mjs") and "swagger" not in path.name
    )
    return [
        _document("/", "index.html", _PAGE_POLICY, static=static, preloads=preloads),
        _document("/docs", "docs.html", _DOCS_POLICY, static=static),
        Mount(f"/{static}", GZipMiddleware(_Files(directory=_WEB), compresslevel=5)),
    ]


def _document(address: str, template: str, policy: str, **values: str) -> Route:
    text = Template((_WEB / template).read_text("utf-8")).substitute(values)
    digests = (sha256(script.encode()).digest() for script in _IMPORT_MAP.findall(text))
    hashes = "".join(f" 'sha256-{b64encode(digest).decode()}'" for digest in digests)
    headers = {
        **_HEADERS,
        "Content-Security-Policy": policy.format(hashes=hashes),
        "Cache-Control": "no-cache",
    }

    async def document(_request: Request) -> Response:
        return HTMLResponse(text, headers=headers)

    return Route(address, document, include_in_schema=False)


class _Files(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers.update(_HEADERS)
        response.headers["Cache-Control"] = "public, max-age=31536000, immutable"
        response.headers["Content-Security-Policy"] = "default-src 'none'; frame-ancestors 'none'"
        if path.endswith((".js", ".mjs")):  # Windows may have them on record as plain text
            response.headers["Content-Type"] = "text/javascript; charset=utf-8"
        return response
