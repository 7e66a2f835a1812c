"""The Python clients. Each has one method for every operation, and raises the errors of `palazzo.errors`."""

import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any, Self, cast

import httpx

from palazzo.catalogue import Calls
from palazzo.errors import PalazzoError, RateLimited, SetupError, Unauthenticated, Unavailable
from palazzo.exporting.models import FileFormat
from palazzo.exporting.saving import Target, downloading, format_for
from palazzo.operation import Operation, ReplyT
from palazzo.settings import Settings, is_loopback

DEFAULT_URL = "http://127.0.0.1:8085"
DEFAULT_TIMEOUT = 120.0

_PROBLEM_MEMBERS = {"type", "title", "status", "detail", "code"}
_PASSING_FAILURES: dict[int, type[PalazzoError]] = {
    429: RateLimited,
    502: Unavailable,
    503: Unavailable,
    504: Unavailable,
}


class Client(Calls):
    """Calls a service. `url` and `api_key` default to `PALAZZO_URL` and `PALAZZO_API_KEY`."""

    def __init__(self, url: str | None = None, api_key: str | None = None, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.http = httpx.Client(**_connection(url, api_key), timeout=timeout)

    def call(self, request: Operation[ReplyT]) -> ReplyT:
        with _reaching(self.http.base_url):
            return _reply(request, self.http.post(**_message(request)))

    def export(self, file: Target, format: FileFormat | None = None) -> dict[str, Any]:
        """Stream the tenant to a path or an open binary file. Returns its `bytes`, and the `counts` of its records."""
        with (
            downloading(file) as download,
            _reaching(self.http.base_url),
            self.http.stream("GET", "v1/export", params={"format": format_for(file, format)}) as response,
        ):
            if not response.is_success:
                response.read()
                raise error_of(response)
            for part in response.iter_bytes():
                download.write(part)
        return download.summary

    def explorer_link(self) -> str:
        """A URL that signs one browser in to the explorer as this key, within five minutes."""
        with _reaching(self.http.base_url):
            response = self.http.post("session/links")
        if not _is_reply(response):
            raise error_of(response)
        # A browser keeps the fragment to itself, so no gateway logs the token.
        return str(self.http.base_url.join(f"memory/graph#link={response.json()['link']}"))

    def close(self) -> None:
        self.http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(Calls):
    """As `Client`, with methods to await."""

    def __init__(self, url: str | None = None, api_key: str | None = None, *, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.http = httpx.AsyncClient(**_connection(url, api_key), timeout=timeout)

    async def call(self, request: Operation[ReplyT]) -> ReplyT:
        with _reaching(self.http.base_url):
            return _reply(request, await self.http.post(**_message(request)))

    async def export(self, file: Target, format: FileFormat | None = None) -> dict[str, Any]:
        with downloading(file) as download, _reaching(self.http.base_url):
            async with self.http.stream("GET", "v1/export", params={"format": format_for(file, format)}) as response:
                if not response.is_success:
                    await response.aread()
                    raise error_of(response)
                async for part in response.aiter_bytes():
                    download.write(part)
        return download.summary

    async def close(self) -> None:
        await self.http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()


def _connection(url: str | None, api_key: str | None) -> dict[str, Any]:
    settings = Settings()
    url = url or settings.url or DEFAULT_URL
    key = (api_key or settings.api_key or "").strip()
    if not (key and key.isascii() and key.isprintable()):
        raise Unauthenticated("no usable API key was given: set PALAZZO_API_KEY")
    try:
        base_url = httpx.URL(url)
    except httpx.InvalidURL as error:
        raise SetupError(f"{url!r} is not a URL: {error}") from None
    if base_url.scheme not in ("http", "https"):
        raise SetupError(f"the service's URL must start with http:// or https://, unlike {url!r}")
    is_local = base_url.scheme == "http" and is_loopback(base_url.host)
    return {
        "base_url": base_url,
        "headers": {"X-API-Key": key, "Content-Type": "application/json"},
        # A proxy named in the environment cannot reach this machine's own service, and must not see its key.
        "trust_env": not is_local,
        "verify": _unused_certificates() if is_local else True,
    }


@cache
def _unused_certificates() -> ssl.SSLContext:
    """httpx would load them for each client, which takes longer than ten calls."""
    return httpx.create_ssl_context(trust_env=False)


def _message(request: Operation[Any]) -> dict[str, Any]:
    return {"url": f"v1/{request.operation_name}", "content": request.model_dump_json(exclude_unset=True)}


@contextmanager
def _reaching(url: httpx.URL) -> Iterator[None]:
    try:
        yield
    except httpx.TransportError as error:
        raise Unavailable(f"cannot reach Palazzo at {url}: {str(error) or type(error).__name__}") from error


def _reply(request: Operation[ReplyT], response: httpx.Response) -> ReplyT:
    if _is_reply(response):
        return cast(ReplyT, request.reply_type.model_validate_json(response.content))
    raise error_of(response)


def _is_reply(response: httpx.Response) -> bool:
    return response.is_success and response.headers.get("content-type", "").startswith("application/json")


def error_of(response: httpx.Response) -> PalazzoError:
    """The error that a refusal stands for. One from a gateway has no code."""
    details: dict[str, Any] = {}
    if response.status_code in _PASSING_FAILURES:
        wait = response.headers.get("retry-after", "")
        details["retry_after"] = int(wait) if wait.isdecimal() else 1
    if response.headers.get("content-type", "").startswith("application/problem+json"):
        problem = response.json()
        details |= {name: value for name, value in problem.items() if name not in _PROBLEM_MEMBERS}
        return PalazzoError.with_code(problem.get("code", ""))(problem.get("detail", ""), **details)
    return _PASSING_FAILURES.get(response.status_code, PalazzoError)(
        f"{response.url} answered {response.status_code} {response.reason_phrase}, and not as Palazzo does", **details
    )
