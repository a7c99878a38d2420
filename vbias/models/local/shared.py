"""The fast path: every tile and every common prefix of a batch is computed once."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor

from vbias.models.local import attention, cpu, decoding
from vbias.models.local.attention import Prefill, Slots, Span, Step
from vbias.models.local.decoding import Chooser, Output
from vbias.models.local.drafts import Drafter
from vbias.models.local.families import family_of
from vbias.models.local.prompts import Prompt, Prompter, shared_length
from vbias.models.local.sequences import Tokens, sequences_of
from vbias.models.local.tiles import TileEncoder

#: Enough for efficient products, and on a CPU few enough to stay in its caches.
TOKENS_PER_PASS, TOKENS_PER_CPU_PASS = 1024, 512
#: Guesses may fill a step up to this many tokens. Beyond that, wrong ones cost more than is saved.
TOKENS_PER_STEP = 32


class _Writer:
    """A reply in the making."""

    def __init__(self, sequence: Tokens, ends: Sequence[int]) -> None:
        self.sequence, self.output, self._ends = sequence, sequence.output, ends
        self._choose, self._drafter = Chooser(self.output, ends), Drafter(sequence.ids)
        self._after_prompt = int(sequence.positions.max()) + 1

    @property
    def is_done(self) -> bool:
        return self.output.ended or len(self.output.tokens) >= self.sequence.limit

    @property
    def place(self) -> int:
        """That of its last token, which the network has not seen yet."""
        return len(self.sequence.ids) + len(self.output.tokens) - 1

    def next_tokens(self, most: int) -> tuple[list[int], Tensor]:
        """Its last token and a guess at what follows, with their positions."""
        written = self.output.tokens
        guess = self._drafter.guess(min(most, self.sequence.limit - len(written)) - 1)
        positions = torch.arange(1 + len(guess)) + self._after_prompt + len(written) - 1
        return [written[-1], *guess], positions.expand(len(self.sequence.positions), -1)

    def write(self, logits: Tensor, guess: Sequence[int] = ()) -> None:
        """Choose a token from each row, for as long as the row before was guessed right."""
        for row, guessed in zip(logits, [*guess, None], strict=True):
            token = self._choose(row)
            self.output.ended = token in self._ends
            if not self.output.ended:
                self.output.tokens.append(token)
                self._drafter.add(token)
            if self.is_done or token != guessed:
                return


def _take_finished(writers: list[_Writer], slots: Slots) -> list[Output]:
    """The last writer takes each slot that falls free, so that live ones stay contiguous."""
    finished = []
    for slot in reversed(range(len(writers))):
        if writers[slot].is_done:
            finished.append(writers[slot].output)
            last = writers.pop()
            if slot < len(writers):
                writers[slot] = last
                slots.move(len(writers), slot)
    return finished


class SharedEngine:
    def __init__(self, network: Any, prompter: Prompter) -> None:
        self.network, self.prompter = network, prompter
        self._ends = decoding.end_tokens(network, prompter)
        self._tiles = TileEncoder(network)
        self._decoder, self._head = network.get_decoder(), network.get_output_embeddings()
        if cpu.suits(network):
            cpu.pack(network)
            self._head = cpu.packed(self._head)
        #: The last sequence, and its keys and values by layer: the next batch may start alike.
        self._previous: tuple[list[int], dict[int, Tensor]] = [], {}

    def run(self, prompts: Sequence[Prompt], room: int) -> Iterator[Output]:
        # A reply that ends gives its slot to the next that waits.
        waiting = deque(self._sequences(prompts))
        unfinished = Counter(id(each.output) for each in waiting)
        lengths = [len(each.ids) + each.limit for each in waiting if each.limit]
        slots = Slots(min(room, len(lengths)), max(lengths, default=0))
        writers: list[_Writer] = []
        while waiting or writers:
            if group := self._next_group(waiting, range(len(writers), slots.count)):
                for sequence, logits in self._prefill(group, slots, waiting):
                    self._read(sequence, logits)
                    if sequence.limit:
                        writers.append(_Writer(sequence, self._ends))
                        writers[-1].write(logits)
            else:
                self._step(writers, slots)
            scored = [each.output for each, _ in group if not each.limit]
            for output in scored + _take_finished(writers, slots):
                unfinished[id(output)] -= 1
                if not unfinished[id(output)]:
                    yield output

    def _sequences(self, prompts: Sequence[Prompt]) -> list[Tokens]:
        """In an order in which each shares most with the one before it."""
        pictures = {each.picture.digest: each.picture for each in prompts if each.picture}
        tiles = {digest: self._tiles.split(picture) for digest, picture in pictures.items()}
        found = []
        for prompt in prompts:
            own = tiles[prompt.picture.digest] if prompt.picture else []
            found += sequences_of(Output(prompt, path="fast"), own, self.network, self.prompter)
        before, _ = self._previous
        return sorted(found, key=lambda each: (-shared_length(before, each.ids), each.ids))

    def _next_group(self, waiting: deque[Tokens], free: range) -> list[tuple[Tokens, Span]]:
        """Takes one pass's sequences, for as long as those that will write find a free slot."""
        on_cpu = self.network.device.type == "cpu"
        left = TOKENS_PER_CPU_PASS if on_cpu else TOKENS_PER_PASS
        looks_ahead = family_of(self.network).looks_ahead
        (before, _), slots = self._previous, deque(free)
        group = []
        while waiting and left > 0 and (slots or not waiting[0].limit):
            each = waiting.popleft()
            start = min(shared_length(before, each.ids), len(each.ids) - each.reads)
            horizons = each.horizons(start) if looks_ahead and each.tiles else None
            slot = slots.popleft() if each.limit else None
            group.append((each, Span(start, len(each.ids), slot, horizons)))
            before, left = each.ids, left - (len(each.ids) - start)
        return group

    def _prefill(
        self, group: list[tuple[Tokens, Span]], slots: Slots, waiting: Iterable[Tokens]
    ) -> Iterator[tuple[Tokens, Tensor]]:
        """Each sequence with the logits that it reads. Those that will write fill their slots."""
        sequences = [each for each, _ in group]
        coming = [tile for each in (*sequences, *waiting) for tile in each.tiles]
        ids: list[int] = []
        read: list[int] = []
        positions, images = [], []
        for each, span in group:
            ids += (new := each.ids[span.start :])
            positions.append(each.positions[:, span.start :])
            read += range(len(ids) - each.reads, len(ids))
            if count := sum(token < 0 for token in new):
                images.append(self._tiles.encode(each.tiles, coming)[-count:])
        # If this pass fails, as for lack of memory, some layers will hold another sequence's keys.
        (_, keys), self._previous = self._previous, ([], {})
        packing = Prefill([span for _, span in group], keys, slots)
        hidden = self._forward(ids, positions, packing, images)
        self._previous = sequences[-1].ids, keys
        logits = self._head(hidden[read]).split([each.reads for each in sequences])
        return zip(sequences, logits, strict=True)

    def _read(self, sequence: Tokens, logits: Tensor) -> None:
        output = sequence.output
        if sequence.continuation is None:
            output.option_logprobs = decoding.option_logprobs(
                logits[0], output.prompt, self.prompter
            )
        elif output.logprob_sums:
            own = sequence.ids[len(sequence.ids) - sequence.reads + 1 :]
            output.logprob_sums[sequence.continuation] = decoding.summed_logprob(logits[:-1], own)

    def _step(self, writers: list[_Writer], slots: Slots) -> None:
        most = TOKENS_PER_STEP // len(writers)
        tokens, positions = zip(*(each.next_tokens(most) for each in writers), strict=True)
        counts = [len(each) for each in tokens]
        step = Step([each.place for each in writers], counts, slots)
        hidden = self._forward([token for each in tokens for token in each], positions, step)
        logits = self._head(hidden).split(counts)
        for writer, rows, (_, *guess) in zip(writers, logits, tokens, strict=True):
            writer.write(rows, guess)

    def _forward(
        self,
        tokens: list[int],
        positions: Sequence[Tensor],
        packing: Prefill | Step,
        images: Sequence[Tensor] = (),
    ) -> Tensor:
        ids = torch.tensor([tokens], device=self.network.device)
        embeddings = self.network.get_input_embeddings()(ids.clamp(min=0))
        deeper = {}
        if images:
            is_image = (ids < 0).to(embeddings.device)
            embeddings[is_image], *levels = torch.cat(images).to(embeddings).unbind(1)
            if levels:
                deeper = {"visual_pos_masks": is_image, "deepstack_visual_embeds": levels}
        places = torch.cat(positions, 1).to(embeddings.device)
        with attention.switched(self._decoder.config, attention.NAME):
            return self._decoder(
                inputs_embeds=embeddings,
                position_ids=places[:, None] if len(places) > 1 else places,
                use_cache=False,
                packing=packing,
                **deeper,
            ).last_hidden_state[0]
