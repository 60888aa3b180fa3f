"""A language model's answers: asked of an endpoint, or carried to one and back as JSON Lines, and kept."""

import hashlib
import io
import json
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import openai
from pydantic import ValidationError

from foldlens.errors import Refusal
from foldlens.features.written_labels.prompts import Prompt, Reply
from foldlens.files import write_text
from foldlens.proteins.inputs import read_text

_HTTP_RETRIES = 4
_TRIES_FOR_A_VALID_REPLY = 3
_TIMEOUT_SECONDS = 300.0


def estimate_tokens(prompts: Sequence[Prompt]) -> int:
    """Sequences and numbers take more tokens than prose does."""
    return round(sum(len(prompt.task) / 4 + len(prompt.text) / 2 for prompt in prompts))


class Answers:
    """Each answer is stored in a file of its own, so that a run which is stopped loses only those in flight."""

    def __init__(self, home: Path, model: str) -> None:
        self.model = model
        self._folder = home.expanduser() / "answers" / hashlib.sha256(model.encode()).hexdigest()[:16]

    def get(self, prompt: Prompt) -> Reply | None:
        path = self._folder / f"{prompt.key}.json"
        return prompt.reply.model_validate_json(path.read_bytes()) if path.exists() else None

    def _save_if_valid(self, prompt: Prompt, content: str) -> bool:
        # Models that were not held to the schema tend to wrap their JSON in a fence or a sentence.
        try:
            reply = prompt.reply.model_validate_json(content[content.find("{") : content.rfind("}") + 1])
        except ValidationError:
            return False
        write_text(self._folder / f"{prompt.key}.json", reply.model_dump_json())
        return True

    def ask(
        self, prompts: Sequence[Prompt], base_url: str, key: str | None, concurrency: int, advance: Callable[[], None]
    ) -> int:
        """Send the prompts to an endpoint, and return how many got no valid reply."""
        # A key is always given, or the client would send the user's OPENAI_API_KEY to whatever host this is.
        client = openai.OpenAI(
            base_url=base_url, api_key=key or "none", max_retries=_HTTP_RETRIES, timeout=_TIMEOUT_SECONDS
        )

        def ask_one(prompt: Prompt) -> bool:
            for _ in range(_TRIES_FOR_A_VALID_REPLY):
                completion = client.chat.completions.create(**prompt.body(self.model))
                if not getattr(completion, "choices", None):
                    raise Refusal(f"{base_url} does not answer as a chat completions endpoint does.")
                if self._save_if_valid(prompt, completion.choices[0].message.content or ""):
                    return True
            return False

        pool = ThreadPoolExecutor(concurrency)
        failed = 0
        try:
            for future in as_completed([pool.submit(ask_one, prompt) for prompt in prompts]):
                failed += not future.result()
                advance()
        except openai.OpenAIError as error:
            raise Refusal(f"{base_url} failed: {error} The answers so far are kept: repeat the command.") from error
        finally:
            pool.shutdown(cancel_futures=True)
        return failed

    def export_file(self, prompts: Sequence[Prompt], path: Path) -> None:
        """Write the prompts in the layout of OpenAI's batch input."""
        lines = (
            {"custom_id": prompt.key, "method": "POST", "url": "/v1/chat/completions", "body": prompt.body(self.model)}
            for prompt in prompts
        )
        write_text(path, "".join(json.dumps(line) + "\n" for line in lines))

    def import_file(self, path: Path, prompts: Mapping[str, Prompt]) -> list[str]:
        """Keep the answers in a file. Returns the lines that were refused, each with its cause."""
        refused = []
        for number, line in enumerate(io.StringIO(read_text(path), newline=None), 1):
            if line.strip() and (cause := self._import_line(line, prompts)):
                refused.append(f"{path}, line {number}: {cause}.")
        return refused

    def _import_line(self, line: str, prompts: Mapping[str, Prompt]) -> str | None:
        """Returns the cause if the line is refused."""
        try:
            row = json.loads(line)
            prompt = prompts.get(row["custom_id"])
            content = row.get("content") or row["response"]["body"]["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError):
            return "it is not a JSON object with a custom_id, and a content or a batch response"
        if prompt is None:
            return "it answers no prompt of this atlas, and may belong to another dictionary"
        if not self._save_if_valid(prompt, content if isinstance(content, str) else json.dumps(content)):
            return "the answer does not fit its prompt's schema"
        return None
