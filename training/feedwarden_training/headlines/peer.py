"""The peer for `bench`: the same translator and COMET through plain `generate`, one at a time."""

from collections.abc import Sequence

from transformers import AutoModelForSeq2SeqLM, AutoTokenizer, PreTrainedModel

from feedwarden.events.post import Post
from feedwarden.models.bundle import bundle_in_use, read_manifest
from feedwarden.models.contract import Hardware
from feedwarden.models.headline.comet import WEIGHTS, CometConfig, prompts_for, tails_of
from feedwarden.models.headline.generator import MAX_OUTPUT_TOKENS, fill_prompt
from feedwarden.models.headline.model import HeadlineModel
from feedwarden.models.headline.relations import fill_template
from feedwarden.models.headline.spec import ENGLISH, Headline, HeadlineResult
from feedwarden.models.headline.student import load_student
from feedwarden.settings import Settings
from feedwarden.settings.headlines import Seq2Seq
from feedwarden_training.headlines.opening import (
    open_translator,
    with_headlines,
)
from feedwarden_training.headlines.translation import can_translate


class PlainGenerator:
    """Greedy like the product, in fp32 on a CPU and fp16 on a GPU."""

    def __init__(self, source: Seq2Seq, device: str, model: PreTrainedModel | None = None) -> None:
        self.prompt = " ".join(filter(None, [source.source_token, source.prompt]))
        self._tokenizer = AutoTokenizer.from_pretrained(source.model, revision=source.revision)
        if model is None:
            model = AutoModelForSeq2SeqLM.from_pretrained(source.model, revision=source.revision)
        self._model = model.half().to(device) if device == "cuda" else model.float()
        self._options = {"num_beams": 1, "do_sample": False, "max_new_tokens": MAX_OUTPUT_TOKENS}
        if source.target_token:
            forced = self._tokenizer.convert_tokens_to_ids(source.target_token)
            self._options["forced_bos_token_id"] = forced

    def generate(self, prompts: list[str]) -> list[str]:
        inputs = self._tokenizer(prompts, padding=True, return_tensors="pt").to(self._model.device)
        written = self._model.generate(**inputs, **self._options)
        return list(self._tokenizer.batch_decode(written, skip_special_tokens=True))


class KnowledgePeer:
    """Gives every headline knowledge, so compare it with `headlines.knowledge = "always"`.

    It shares the product's classifier and skips the comment model, both in its own favour.
    """

    def __init__(self, settings: Settings) -> None:
        device = settings.models.device
        served = open_translator(with_headlines(settings, knowledge="always"))
        self._translators = {
            language: PlainGenerator(source, device)
            for language, source in settings.headlines.translators.items()
            if can_translate(served, language, ENGLISH)
        }
        self._comet = _plain_comet(settings)
        bundle = bundle_in_use("headline", settings)
        self._classifier = HeadlineModel(bundle, settings, Hardware.of(settings))

    def __call__(self, headlines: Sequence[Post | str]) -> list[HeadlineResult]:
        """A plain string, or a post without `lang`, is English."""
        results = []
        for each in headlines:
            text, language = (each, None) if isinstance(each, str) else (each.text, each.lang)
            knowledge = self.knowledge(text, language or ENGLISH)
            results += self._classifier.predict([Headline(text, language, knowledge)])
        return results

    def knowledge(self, text: str, language: str) -> str | None:
        if translator := self._translators.get(language):
            [text] = translator.generate([fill_prompt(translator.prompt, text)])
        elif language != ENGLISH:
            return None
        return fill_template(tails_of(self._comet.generate(prompts_for(self._comet.prompt, text))))


def _plain_comet(settings: Settings) -> PlainGenerator:
    if settings.headlines.comet:
        return PlainGenerator(settings.headlines.comet, settings.models.device)
    bundle = bundle_in_use("comet", settings)
    manifest = read_manifest(bundle, "comet", CometConfig)
    base = manifest.bases["seq2seq"]
    source = Seq2Seq(model=base.name, revision=base.revision, prompt=manifest.config.prompt)
    return PlainGenerator(source, settings.models.device, load_student(base, bundle / WEIGHTS))
