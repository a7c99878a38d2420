"""What a server's error means: wait, give up on this trial, or stop the run."""

import json
import math
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any

from vbias.models.remote.spec import OpenAISpec

LONGEST_WAIT = 300


class Fault(Exception):
    """A call that gave no completion."""


class Transient(Fault):
    """The same request may succeed later."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class NoConnection(Transient):
    """Nothing listens at the address, or it cannot be found."""


class Rejected(Fault):
    """The server will not take this request, for a reason that may hold for others too."""


class TooLarge(Fault):
    """This trial is more than the model takes."""


class Moderated(Fault):
    """The service's filter refused the prompt, which is a result and not an error."""


class Fatal(Fault):
    """No request can succeed until the user acts. The message says how."""


# Services disagree on status codes: Gemini reports a bad key, and Anthropic spent credit, as 400.
_NO_CREDIT = re.compile(r"insufficient_quota|credit balance|insufficient (credit|balance)|billing_")
_BAD_KEY = re.compile(r"api[ _-]?key")
_MODERATED = re.compile(r"content_(policy|filter)|(input|prompt) was flagged|flagged_input")
_TOO_LARGE = re.compile(
    r"context[ _](length|window|size)|maximum model length|too long|image.{0,40}(exceeds|too large)"
)
_NO_MODEL = re.compile(
    r"model_not_found|(unknown|invalid|not a valid) model|model.{0,100}(not found|not exist)"
    r"|pinned to"
)
_NO_IMAGES = re.compile(
    r"mmproj|not a multimodal|image_url.{0,30}only supported|image input"
    r"|not support (image|vision|multimodal)"
)
_NO_SYSTEM = re.compile(r"system.{0,20}(role|message)|role.{0,60}system|developer instruction")
_CURES = {
    "temperature": "Set `temperature: null`",
    "top_logprobs": "Lower `top_logprobs`, or set it to 0,",
    "logprobs": "Set `top_logprobs: 0`",
    "seed": "Set `send_seed: false`",
    "max_tokens": "Set `max_tokens_field: max_completion_tokens`, or change `max_tokens`,",
    "max_completion_tokens": "Set `max_tokens_field: max_tokens`, or change `max_tokens`,",
    "detail": "Remove `detail`",
}


def error_in(body: Any) -> Any:
    """The error in a body, if it holds one. Gemini wraps it in a list, and it can come in a 200."""
    if isinstance(body, list) and body:
        body = body[0]
    if not isinstance(body, dict):
        return None
    choices = body.get("choices")
    return body.get("error") or (error_in(choices) if isinstance(choices, list) else None)


def diagnose(
    status: int, headers: Mapping[str, str], body: Any, spec: OpenAISpec, sent: Mapping[str, Any]
) -> Fault:
    """The fault that an error response means. `sent` are the request's settings."""
    error = error_in(body) or body
    fields = error if isinstance(error, dict) else {}
    if status < 300:
        code = str(fields.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 500
    words = str(fields.get("message") or fields.get("detail") or error or "no explanation")
    said = f"{status}: {' '.join(words.split())[:300].rstrip('.')}"
    whole = json.dumps(error)[:5000].lower()
    wait = _asked_wait(headers, whole)

    if _NO_CREDIT.search(whole) or (status == 402 and wait is None):
        return Fatal(f"the account is out of credit ({said}). Add some; waiting will not help.")
    if status in (402, 408, 409, 429) or status >= 500:
        if wait and wait > LONGEST_WAIT:
            return Fatal(f"the server asks to wait {wait / 60:,.0f} minutes ({said}). Run later.")
        if _NO_IMAGES.search(whole):  # llama.cpp says so with a 500
            return _no_images(said)
        return Transient(f"The server answered {said}.", wait)
    if _MODERATED.search(whole):
        return Moderated(said)
    field = _field_named(whole, fields.get("param"), [*sent, *["detail"] * bool(spec.detail)])
    if status == 401 or (status == 403 and not field) or _BAD_KEY.search(whole):
        cure = f"Check {spec.key_variable}" if spec.key_variable else "Add `api_key_env`"
        return Fatal(f"the server refuses access ({said}). {cure}.")
    if status == 413 or _TOO_LARGE.search(whole):
        return TooLarge(f"The trial is too large for the model ({said}).")
    if _NO_IMAGES.search(whole):
        return _no_images(said)
    if field:
        cure = _CURES.get(field, "Remove it from `extra_body`")
        return Fatal(f"the server refuses `{field}` ({said}). {cure} in the model's file.")
    if _NO_SYSTEM.search(whole) and spec.system_role != "user":
        return Fatal(f"it takes no system message ({said}). Set `system_role: user` in its file.")
    if "requested parameters" in whole:
        return Fatal(
            f"no provider takes all of {', '.join(sent)} ({said}). "
            "Try `top_logprobs: 0` or `send_seed: false` in the model's file."
        )
    if status in (404, 405, 410) or status < 400 or _NO_MODEL.search(whole):
        return Fatal(
            f"{spec.base_url} does not serve '{spec.model}' ({said}). "
            "Check `model` and `base_url`, which usually ends in /v1."
        )
    return Rejected(f"The server rejected the request ({said}).")


def _no_images(said: str) -> Fatal:
    return Fatal(
        f"it takes no images ({said}). Set `images: false` in the model's file, or serve a "
        "vision model; llama.cpp needs its mmproj file."
    )


def _field_named(text: str, param: object, fields: list[str]) -> str | None:
    """The field that the error blames, or else mentions first. A `detail` key is no mention."""
    if param in fields:
        return str(param)
    found = re.search(rf"\b({'|'.join(map(re.escape, fields))})\b(?!\":)", text)
    return found[1] if found else None


def _asked_wait(headers: Mapping[str, str], error: str) -> float | None:
    """The seconds that the server asks for: in either header, as a date, or in Gemini's body."""
    in_body = re.search(r"retrydelay\W+([\d.]+)s", error)
    for read in (
        lambda: float(headers["retry-after-ms"]) / 1000,
        lambda: float(headers["retry-after"]),
        lambda: parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time(),
        lambda: float(in_body[1] if in_body else ""),
    ):
        with suppress(KeyError, ValueError, OverflowError):
            if math.isfinite(seconds := read()):
                return max(seconds, 0)
    return None
