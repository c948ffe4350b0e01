en:
  colon: ": "
  quoted: "“%s”"
  unverified: quote not verified
  dropped: Requirements that were deleted or loosened
  silences: "That is why these went away: %s."
  gone: These words of the earlier version (%s) are not in the new one.
  new: New in this version, by their ids in this debate
  nothing_new: Nothing.
  settled: Points that were settled before
  status:
    unaccounted: Not accounted for
    still_there: Still there
    unproven: Said to be fixed, with no passage of the new version to show it
    fixed: Fixed
    no_longer_relevant: No longer relevant

fr:
  colon: "\u00a0: "
  quoted: "«\u00a0%s\u00a0»"
  unverified: citation non vérifiée
  dropped: Exigences supprimées ou assouplies
  silences: "C’est ce qui fait disparaître\u00a0: %s."
  gone: Ces mots de la version précédente (%s) ne sont plus dans la nouvelle.
  new: Nouveau dans cette version, sous les numéros de ce débat
  nothing_new: Rien.
  settled: Points déjà réglés auparavant
  status:
    unaccounted: Sans réponse
    still_there: Toujours là
    unproven: Dit corrigé, sans passage de la nouvelle version qui le montre
    fixed: Corrigé
    no_longer_relevant: Devenu sans objet

zh:
  colon: "："
  quoted: "“%s”"
  unverified: 引文未核实
  dropped: 被删除或放宽的要求
  silences: 以下问题因此消失：%s。
  gone: 旧版本中的这句话（%s）在新版本中已不存在。
  new: 本版新出现的问题（编号属于本次辩论）
  nothing_new: 无。
  settled: 此前已了结的问题
  status:
    unaccounted: 未作交代
    still_there: 仍然存在
    unproven: 据称已解决，但新版本中没有可资证明的段落
    fixed: 已解决
    no_longer_relevant: 已不相关
