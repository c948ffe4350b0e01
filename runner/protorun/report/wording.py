"""The runner's own words in a report."""

from __future__ import annotations

_LANGUAGES = ("en", "fr", "zh")
_WORDS = {
    "about": ("About this run", "À propos de cette exécution", "运行信息"),
    "inputs": ("Inputs", "Entrées", "输入"),
    "ledger": ("Ledger", "Registre", "台账"),
    "notes": ("Notes", "Notes", "留言"),
    "ruling": ("Your answer:", "Votre réponse :", "您的答复："),
    "unfinished": ("This run is not finished.", "Cette exécution est inachevée.", "运行尚未结束。"),
    "waiting": ("Waiting for", "En attente de", "等待"),
    "thousands": (",", "\u202f", ","),
    "unknown": ("unknown", "inconnu", "未知"),
    "usage": (
        "Calls: {calls} · tokens in: {input_tokens}, out: {output_tokens} · cost: {cost}",
        "Appels : {calls} · jetons lus : {input_tokens}, écrits : {output_tokens} · coût : {cost}",
        "调用：{calls} · 输入词元：{input_tokens}，输出词元：{output_tokens} · 费用：{cost}",
    ),
    "ended_until": (
        "The loop met its condition in pass {}.",
        "La boucle a rempli sa condition au passage {}.",
        "循环在第 {} 轮满足结束条件。",
    ),
    "ended_max": (
        "The loop stopped at its limit, pass {}.",
        "La boucle s'est arrêtée à sa limite, au passage {}.",
        "循环在第 {} 轮达到上限。",
    ),
    "winner": ("Winner: **{}**.", "Vainqueur : **{}**.", "胜出：**{}**。"),
    "unanimous": ("Unanimous: **{}**.", "À l'unanimité : **{}**.", "一致通过：**{}**。"),
    "tie": ("**No winner.** Tied: {}.", "**Pas de vainqueur.** Égalité : {}.", "**并列：**{}。"),
    "no_winner": ("**No winner.**", "**Pas de vainqueur.**", "**没有胜出者。**"),
    "answered": ("{} of {} answered.", "Réponses : {} sur {}.", "已作答：{} / {}。"),
    "choice": ("Choice", "Choix", "选项"),
    "votes": ("Votes", "Voix", "票数"),
    "score": ("score", "score", "得分"),
    "first_vote": ("First vote", "Premier vote", "首轮投票"),
    "this_vote": ("This vote", "Ce vote", "本轮投票"),
    "changed": ("Who changed sides:", "Qui a changé d'avis :", "改变立场者："),
    # The kinds of warning and notice.
    "absent": ("Absent", "Absent", "缺席"),
    "damage": ("Damage", "Dommage", "记录损坏"),
    "default": ("Default taken", "Choix par défaut", "采用默认选项"),
    "dropped": ("Dropped", "Écarté", "已剔除"),
    "flagged": ("Flagged", "Signalé", "已标记"),
    "forked": ("Forked", "Bifurcation", "分叉"),
    "played": ("Supplied", "Fourni", "由调用方提供"),
    "repaired": ("Repaired", "Corrigé", "已退回修正"),
    "runtime": ("Runtime", "Moteur", "运行时"),
    "skipped": ("Skipped", "Sauté", "已跳过"),
    "substituted": ("Substituted", "Remplacé", "已替换"),
    "tolerated": ("Tolerated", "Toléré", "格式已容忍"),
    "verdict": ("Verdict", "Verdict", "裁决"),
}


def words_in(language: str) -> dict[str, str]:
    column = _LANGUAGES.index(language) if language in _LANGUAGES else 0
    return {key: row[column] for key, row in _WORDS.items()}
