"""The page's own words, and the protocol's words for its fields and values."""

import re
from typing import Any

from protorun import Annotation, Record, Usage

_LANGUAGES = ("en", "fr", "zh")
# A longer label, or one with a placeholder, is a sentence for a report and no name of a thing.
_NAME = re.compile(r"[^{%]{1,60}")
_WORDS = {
    "colon": (": ", "\u00a0: ", "："),
    "contents": ("Contents", "Sommaire", "目录"),
    "outcome": ("Outcome", "Résultat", "结论"),
    "glance": ("At a glance", "Vue d’ensemble", "概览"),
    "ledger": ("Points raised", "Points soulevés", "提出的问题"),
    "debate": ("The debate", "Le débat", "辩论过程"),
    "report": ("Full report", "Rapport complet", "完整报告"),
    "preface": ("Introduction", "Introduction", "引言"),
    "inputs": ("Inputs", "Entrées", "输入"),
    "notes": ("Notes", "Notes", "留言"),
    "about": ("About this run", "À propos de cette exécution", "运行信息"),
    "warnings": ("Warnings", "Avertissements", "警告"),
    "flags": (
        "The checks raised {} flags on replies that were accepted.",
        "Les contrôles ont signalé {} défauts dans des réponses acceptées.",
        "检查在已接受的回复中标记了 {} 处问题。",
    ),
    "so_far": ("So far", "À ce stade", "目前进展"),
    "first_count": ("First vote", "Premier vote", "首次投票"),
    "unfinished": ("This run is not finished", "Cette exécution est inachevée", "运行尚未结束"),
    "waiting_for": ("Waiting for", "En attente de", "等待"),
    "unsettled": ("Not settled", "Non tranché", "尚未解决"),
    "fates": ("What became of each point", "Le sort de chaque point", "各项问题的结果"),
    "votes": ("Votes by round", "Votes par tour", "各轮投票"),
    "turnout": ("{} of {} answered", "{} réponses sur {}", "{1} 票中收到 {0} 票"),
    "tie": ("A tie", "Égalité", "平局"),
    "no_winner": ("No winner", "Pas de vainqueur", "无胜出方"),
    "count": ("The whole count", "Le décompte complet", "完整计票"),
    "exchanges": ("Who answered whom", "Qui a répondu à qui", "谁回应了谁"),
    "exchanges_key": (
        "Each dot is a turn, and points at the turn that it answers.",
        "Chaque point est une intervention, et désigne celle à laquelle elle répond.",
        "每个圆点是一次发言，箭头指向它所回应的发言。",
    ),
    "answers": ("Answers", "Répond à", "回应"),
    "answered_by": ("Answered by", "Réponses de", "被回应"),
    "pass": ("Pass {}", "Tour {}", "第 {} 轮"),
    "raised_by": ("Raised by", "Soulevé par", "提出方"),
    "same_as": ("Same point as", "Même point que", "同一问题"),
    "ruling": ("Your answer", "Votre réponse", "您的答复"),
    "in_context": ("See where it was said", "Voir dans son contexte", "查看原文"),
    "quoted_in": ("Quoted in {}", "Cité dans {}", "被 {} 引用"),
    "quote_verified": ("quote verified", "citation vérifiée", "引文已核实"),
    "quote_unverified": ("quote not verified", "citation non vérifiée", "引文未核实"),
    "not_found": (
        "These words are not in the source.",
        "Ces mots ne figurent pas dans la source.",
        "来源中没有这段话。",
    ),
    "misattributed": (
        "These words come from another source.",
        "Ces mots viennent d’une autre source.",
        "这段话出自其他来源。",
    ),
    "too_short": (
        "The quote is too short to show anything.",
        "La citation est trop courte pour rien prouver.",
        "引文过短，不足为据。",
    ),
    "aliases": ("Shown anonymously", "Présentés anonymement", "匿名显示"),
    "workings": ("Prompt and raw reply", "Invite et réponse brute", "提示词与原始回复"),
    "other_calls": ("Other calls", "Autres appels", "其他调用"),
    "no_call": ("No model was called.", "Aucun modèle n’a été appelé.", "未调用模型。"),
    "raw_reply": ("Raw reply", "Réponse brute", "原始回复"),
    "sent_back": ("Not accepted", "Refusée", "未被接受"),
    "retries": ("Tried again after", "Nouvel essai après", "重试原因"),
    "seat": ("Seat", "Siège", "席位"),
    "model": ("Model", "Modèle", "模型"),
    "calls": ("Calls", "Appels", "调用"),
    "repairs": ("Repairs", "Corrections", "退回修正"),
    "input_tokens": ("Tokens in", "Jetons lus", "输入词元"),
    "output_tokens": ("Tokens out", "Jetons écrits", "输出词元"),
    "cost": ("Cost", "Coût", "费用"),
    "total": ("Total", "Total", "合计"),
    "yes": ("yes", "oui", "是"),
    "no": ("no", "non", "否"),
    "ended_until": (
        "The loop met its condition in pass {}.",
        "La boucle a rempli sa condition au tour {}.",
        "循环在第 {} 轮满足结束条件。",
    ),
    "ended_max": (
        "The loop stopped at its limit, pass {}.",
        "La boucle s’est arrêtée à sa limite, au tour {}.",
        "循环在第 {} 轮达到上限。",
    ),
}
# The names that the runner and the built-in plugins give to things, and usual names of fields.
_TERMS = {
    "absent": ("absent", "absent", "缺席"),
    "action": ("action", "action", "动作"),
    "answer": ("answer", "réponse", "答案"),
    "answered": ("answered", "répondu", "已答复"),
    "asked": ("asked", "interrogés", "应答人数"),
    "assistant": ("assistant", "assistant", "助手"),
    "assumption": ("assumption", "hypothèse", "假设"),
    "brief": ("brief", "énoncé", "任务说明"),
    "choice": ("choice", "choix", "选择"),
    "claim": ("claim", "affirmation", "主张"),
    "damage": ("damage", "dommage", "记录损坏"),
    "decision": ("decision", "décision", "决策"),
    "default": ("default taken", "choix par défaut", "采用默认选项"),
    "disputed": ("disputed", "contesté", "有分歧"),
    "dropped": ("dropped", "écarté", "已剔除"),
    "failed": ("failed", "en échec", "失败"),
    "flagged": ("flagged", "signalé", "已标记"),
    "generic": ("generic", "générique", "泛泛而谈"),
    "id": ("id", "n°", "编号"),
    "interrupted": ("interrupted", "interrompue", "已中断"),
    "judge": ("judge", "juge", "裁判"),
    "kind": ("kind", "nature", "类别"),
    "language": ("language", "langue", "语言"),
    "objections": ("objections", "objections", "异议"),
    "omitted": ("omitted", "omis", "被遗漏"),
    "open": ("open", "ouvert", "未解决"),
    "outcome": ("outcome", "résultat", "结果"),
    "played": ("supplied", "fourni", "由调用方提供"),
    "quote": ("quote", "citation", "引文"),
    "reason": ("reason", "raison", "理由"),
    "reasoning": ("reasoning", "raisonnement", "推理"),
    "repair": ("repair", "correction", "退回修正"),
    "repaired": ("repaired", "corrigé", "已退回修正"),
    "response": ("response", "réponse", "回复"),
    "running": ("running", "en cours", "运行中"),
    "runtime": ("runtime", "moteur", "运行时"),
    "skipped": ("skipped", "sauté", "已跳过"),
    "source": ("source", "source", "来源"),
    "specific": ("specific", "spécifique", "有针对性"),
    "status": ("status", "état", "状态"),
    "substituted": ("substituted", "remplacé", "已替换"),
    "summary": ("summary", "résumé", "摘要"),
    "system": ("system", "système", "系统"),
    "tie": ("tie", "égalité", "平局"),
    "tolerated": ("tolerated", "toléré", "格式已容忍"),
    "turn": ("turn", "intervention", "发言"),
    "type": ("type", "type", "类型"),
    "unanimous": ("unanimous", "unanime", "一致"),
    "unknown": ("unknown", "inconnu", "未知"),
    "unverified": ("unverified", "non vérifié", "未核实"),
    "user": ("user", "utilisateur", "用户"),
    "validator": ("validator", "validateur", "校验"),
    "verdict": ("verdict", "verdict", "裁决"),
    "verified": ("verified", "vérifié", "已核实"),
    "waiting": ("waiting", "en attente", "等待中"),
    "why": ("why", "pourquoi", "原因"),
    "winner": ("winner", "vainqueur", "胜出"),
}


class Wording:
    def __init__(self, record: Record) -> None:
        self._column = _LANGUAGES.index(record.language) if record.language in _LANGUAGES else 0
        self._labels = record.labels
        self._titles = {step["id"]: step["title"] for step in record.plan}

    def __getitem__(self, key: str) -> str:
        return _WORDS[key][self._column]

    def name(self, key: str) -> str:
        """What to call a field, an input or a kind of entry."""
        return _capital(self._label(key) or self.term(key))

    def round(self, round_id: str) -> str:
        label = _name_in(self._labels.get("rounds"), round_id) or self._label(round_id)
        return label or self._titles.get(round_id) or self.name(round_id)

    def numbered(self, round_id: str, path: list[int]) -> str | None:
        """The protocol's own name for one pass, where its label has a place for the number."""
        rounds = self._labels.get("rounds")
        label = str(rounds.get(round_id)) if isinstance(rounds, dict) and path else ""
        return label.replace("%(n)s", str(path[-1])) if "%(n)s" in label else None

    def leading_headings(self) -> list[str]:
        """The label `lead` lists the labels that head the report's most urgent sections."""
        keys = self._labels.get("lead")
        return [str(self._labels.get(str(key))) for key in keys] if isinstance(keys, list) else []

    def value(self, field: str, value: Any) -> str:
        """What to call one of a field's fixed values."""
        if isinstance(value, bool):
            return self["yes" if value else "no"]
        if value is None:
            return "—"
        if isinstance(value, float):
            return f"{value:g}"
        groups = (self._labels.get(field), self._labels.get("values"))
        return next(filter(None, (_name_in(group, value) for group in groups)), str(value))

    def status(self, status: str) -> str:
        return _name_in(self._labels.get("status"), status) or self.term(status)

    def finding(self, note: Annotation) -> str:
        """Why a quote failed, for a reader. The validator's own message instructs a model."""
        reason = note.data.get("reason") if isinstance(note.data, dict) else None
        is_known = reason in ("not_found", "misattributed", "too_short")
        return self[str(reason)] if note.status == "unverified" and is_known else note.message

    def term(self, key: str) -> str:
        return _TERMS[key][self._column] if key in _TERMS else key.replace("_", " ")

    def figure(self, usage: Usage, name: str) -> str:
        if usage[name] is None:
            return self.term("unknown")
        return (
            f"{usage[name]:,.4f}".rstrip("0").rstrip(".") if name == "cost" else f"{usage[name]:,}"
        )

    def _label(self, key: str) -> str | None:
        # The label `title` is the report's.
        own = None if key == "title" else _name_in(self._labels, key)
        return _name_in(self._labels.get("fields"), key) or own


def _name_in(labels: Any, key: Any) -> str | None:
    label = labels.get(key) if isinstance(labels, dict) else None
    return label if isinstance(label, str) and _NAME.fullmatch(label) else None


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
