"""Streaming a file over HTTP, through broken connections."""

import logging
import time
from collections.abc import Generator
from contextlib import suppress
from http import HTTPStatus

import requests
import urllib3

from chesseval.errors import ChessevalError
from chesseval.runs.progress import with_progress

PAUSES_SECONDS = (0.5, 1, 2, 4, 8)  # before each retry since the last progress
TIMEOUT_SECONDS = 30
LONGEST_WAIT_SECONDS = 300  # that a server may ask for

_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_MANY_REQUESTS)
_log = logging.getLogger(__name__)


def download(url: str, name: str) -> Generator[bytes]:
    """Yields the bytes of the file once each and in order, or raises: it never just stops short."""
    received, failures, first_version = 0, 0, None
    while True:
        asked = 0.0
        try:
            with _request(url, name, received) as response:
                at, size = _extent(response)
                version = size, response.headers.get("ETag"), response.headers.get("Last-Modified")
                first_version = first_version or version
                pairs = zip(version, first_version, strict=True)
                if any(now and then and now != then for now, then in pairs) or at > received:
                    raise ChessevalError(f"{name} changed on the server while it was being read")
                body = response.raw.stream(decode_content=False)
                for chunk in with_progress(name, body, size and size - at):
                    # A server that ignores Range sends again what has been yielded already.
                    fresh, at = chunk[received - at :], at + len(chunk)
                    if fresh:
                        received, failures = at, 0
                        yield fresh
            if at == received and size in (None, received):
                return
            cause = "the connection closed early"
        except ValueError as error:
            raise ChessevalError(f"cannot download {name}: {error}") from error
        except requests.HTTPError as error:
            cause, asked = str(error), _wait_asked(error.response)
        except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
            cause = str(error)
        if asked > LONGEST_WAIT_SECONDS:
            raise ChessevalError(
                f"cannot download {name}: {cause}, and its Retry-After asks for a longer wait than "
                f"the limit of {LONGEST_WAIT_SECONDS} s. "
                f"Try again in {asked / 60:,.0f} minutes or more"
            )
        if failures == len(PAUSES_SECONDS):
            raise ChessevalError(f"cannot download {name}, after {failures + 1} tries: {cause}")
        if asked > PAUSES_SECONDS[failures]:
            _log.warning("%s: %s. Waiting %.0f s, as it asks.", name, cause, asked)
        time.sleep(max(PAUSES_SECONDS[failures], asked))
        failures += 1


def _wait_asked(response: requests.Response) -> float:
    """The seconds of Retry-After, or those until its date; 0 if it is absent or malformed."""
    with suppress(KeyError, ValueError, OverflowError, urllib3.exceptions.InvalidHeader):
        return urllib3.Retry().parse_retry_after(response.headers["Retry-After"])
    return 0


def _request(url: str, name: str, offset: int) -> requests.Response:
    headers = {"Accept-Encoding": "identity", **({"Range": f"bytes={offset}-"} if offset else {})}
    response = requests.get(url, headers=headers, stream=True, timeout=TIMEOUT_SECONDS)
    if not response.ok:
        response.close()
        answer = f"the server answered {response.status_code} {response.reason}"
        if response.status_code in _PASSING or response.status_code >= 500:
            raise requests.HTTPError(answer, response=response)
        raise ChessevalError(f"cannot download {name}: {answer}")
    return response


def _extent(response: requests.Response) -> tuple[int, int | None]:
    """Where in the file the body begins, and the size of the whole file if it is known."""
    if response.status_code == HTTPStatus.PARTIAL_CONTENT:
        span, _, size = response.headers.get("Content-Range", "").partition("/")
        first = int(span.removeprefix("bytes ").partition("-")[0])
    else:
        first, size = 0, response.headers.get("Content-Length", "")
    return first, int(size) if size.isdecimal() else None
