"""Apply a policy to an assessment."""

import hashlib

import msgspec
from msgspec import UNSET

from feedwarden.events.alert import Alert
from feedwarden.events.decision import Action, Decision
from feedwarden.events.post import Post
from feedwarden.pipelines.contract import Assessment
from feedwarden.policy.rules import Policy, Rule
from feedwarden.settings.decisions import DecisionSettings

MAX_PASSAGE_CHARS = 2000


class Ruling(msgspec.Struct, frozen=True):
    decision: Decision
    alerts: list[tuple[str | None, Alert]]
    """At most one for each topic. None stands for the usual alerts topic."""


def rule_on(post: Post, found: Assessment, policy: Policy, settings: DecisionSettings) -> Ruling:
    met = policy.matches(post.kind, found.language, found.scores)
    unflagged: Action = "allow" if found.assessed else "not_assessed"
    action = met[0].action if met else unflagged
    content = (post.kind, post.text, post.lang, found.image_digest, found.model, policy.id)
    text = found.passage if post.kind == "image" else post.text
    decision = Decision(
        id=_hash(post.id, content),
        post_id=post.id,
        kind=post.kind,
        action=action,
        reasons=[*(rule.name for rule in met if rule.action == action), *found.gaps],
        language=found.language,
        code_mixed=found.code_mixed,
        spans=list(found.spans) if found.code_mixed else UNSET,
        labels=found.labels,
        scores=found.scores,
        model=found.model,
        policy=policy.id,
        meta=UNSET if post.meta is None else post.meta,
        text=text if settings.include_text else UNSET,
        knowledge=found.knowledge if settings.include_knowledge and found.knowledge else UNSET,
    )
    first_by_topic: dict[str | None, Rule] = {}
    for rule in met:
        if rule.action == "alert":
            first_by_topic.setdefault(rule.topic, rule)
    alerts = [
        (topic, _alert(post, found, decision, rule, group=_hash(rule.name, content)))
        for topic, rule in first_by_topic.items()
    ]
    return Ruling(decision, alerts)


def _alert(post: Post, found: Assessment, decision: Decision, rule: Rule, group: str) -> Alert:
    return Alert(
        id=_hash(decision.id, rule.name),
        decision_id=decision.id,
        post_id=post.id,
        kind=post.kind,
        author=post.author,
        rule=rule.name,
        language=found.language,
        labels=found.labels,
        scores=found.scores,
        passage=found.passage[:MAX_PASSAGE_CHARS],
        entities=list(found.entities),
        group=group,
        count=1,
        post_ids=[post.id],
        model=found.model,
        policy=decision.policy,
        meta=decision.meta,
    )


def _hash(*parts: object) -> str:
    return hashlib.blake2b(msgspec.msgpack.encode(parts), digest_size=16).hexdigest()
