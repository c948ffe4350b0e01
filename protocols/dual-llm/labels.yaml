en:
  title: Dual-LLM contradiction dialogue
  colon: ": "
  open_quote: “
  close_quote: ”
  none: None.
  otherwise: "If unanswered, assumed:"
  clarify:
    ask: Some missing information could change the plan. Both seats will get only the questions that you answer.
    answer: answer any of the questions by id
    assume: go on under the stated assumptions
  rule:
    ask: The seats raised these objections. Both syntheses will follow any ruling that you make.
    rule: rule on any of them by id
    skip: leave them to the syntheses
  source: {a: A, b: B, editor: Editor, brief: The brief}
  lead: [answer, decide, unsettled, warning]  # the sections that open the HTML page
  caveats: [warning_text]  # said even where the report template is not used
  answer: Answer
  no_editor: &no_editor_en The editor gave no answer, so here is each seat's own recommendation.
  appendix: "Appendix: the debate"
  appendix_note: All that follows is how the answer was reached.
  rules_below: The brief's rules are given by id. Their words are in the table at the end of the synthesis.
  first_answer: First answer, written alone
  in_outline: In outline
  faults: Faults found in the brief
  in_other_words: In other words
  corrections: Corrections to the two answers
  withdrawn_by: Withdrawn by
  your_plan: Your plan
  severity: {decisive: decisive, useful: useful, minor: minor}
  correction: {wrong: wrong, missing: missing, both_missed: missed by both}
  by_editor: {refuted: rejected by the editor, omitted: not accounted for by the editor}
  decide: What you must decide
  charge: Alleged of
  as_a: the same as A
  unsettled: Still disputed
  assumed: The debate went on under these assumptions, which you have not confirmed
  context: Context restated
  intent: Intent
  goal: Goal
  constraints: Constraints
  prohibitions: Prohibitions
  success_criteria: Success criteria
  failure_criteria: Failure criteria
  room_to_improvise: Room to improvise
  assumptions: Assumptions
  your_answers: Your answers
  level: &level_en {low: low, medium: medium, high: high}
  position: Initial position (round 1)
  branches: Decision branches
  depth: depth
  depends_on: depends on
  choices: Proposed choices
  risks: Main risks
  angles: Blind spots (round 1)
  dropped: Dropped
  slop:
    generic: It still holds with the subject swapped
    off topic: It rests on something outside this subject
    looks generic: It may hold for any subject, judging by its vocabulary alone.
    untested: No model gave some of these angles the replacement test.
  quote:
    verified: quote verified
    unverified: quote not verified
    not_found: these words were not found
    too_short: too short to show anything
    misattributed: "the real source:"
  not_kept: Rules that a recommendation does not claim to keep
  omitted_by: omitted by
  framings: Where the two framings differ
  only_listed_by: Listed only by
  worded_differently: Worded differently
  same_rules: Both seats listed the same rules, in the same words.
  claim_of: Claim of
  alleged: Bypass alleged in round 2
  against: against
  outcome:
    winner: In both orders of reading, the judge chose
    no_winner: In both orders of reading, the judge left the choice to you.
    inconsistent: No winner. The verdict changed with the order of reading.
    incomplete: No winner. The judge did not give a readable verdict in both orders.
  move:
    inversion: Inversion of direction
    time_shift: Time shift
    nail_test: Nail test
    scale_change: Change of scale
    viewpoint_flip: Inversion of viewpoint
    fusion: Fusion
    subtraction: Subtraction or extreme constraint
    analogy: Analogical transfer
  tag: {to_verify: to verify, speculative: speculative}
  cross_read: Reading the other model (round 2)
  summary_by: Summary of the other position, by
  contradictions: Contradictions
  bypasses: Possible silent bypasses
  raised_by: raised by
  same_as: same as
  type: {factual: Factual, logical: Logical, constraint: Constraint, priority: Priority}
  bypass: &bypass_en
    diluted_constraint: Diluted constraint
    changed_metric: Changed success metric
    broken_prohibition: Broken prohibition
  conflict: Why they conflict
  impact: Impact
  question: Question for you
  ruling: Your ruling
  synthesis: Synthesis (round 3)
  agreements: Compatible points
  fates: Contradictory points
  complementary_angles: Complementary angles
  fragile_angles: Problematic angles
  recommendation: Recommendation
  unvalidated_assumptions: Unvalidated assumptions and unknowns
  verifications: What needs outside verification
  rules: The brief's rules under each recommendation
  rules_note: These are the seats' own claims. Nothing has checked them.
  rule_column: Rule
  status:
    conceded: conceded
    withdrawn: withdrawn
    stands: stands
    wrong: wrong
    built_in: built into the answer
    refuted: refuted
    choice: left to you as a choice
    worked_out: worked out from the brief
    too_small: too small for the answer
    open: open
    resolved: resolved
    user_decides: for you to decide
    disputed: the seats differ
    omitted: omitted
    absent: absent
    kept: kept
    relaxed: relaxed
    broken: broken
    unknown: unknown
    met: met
    fails: fails
    not_applicable: not applicable
  judgement: Final judge
  reading: Reading
  disagreements: Disagreements
  coherence: Coherence
  arbitration: Arbitration in favour of
  options: Two options
  warning: Warning
  warning_text: >-
    This dialogue tests the internal coherence of a plan, not its external validity or its real
    feasibility. A plan that is logically coherent can still fail in practice.
  checklist: Your checklist
  checklist_note: These are the seats' own answers. Nothing has checked them.
  not_met: Items of your checklist that fail or are in doubt
  all_met: Every seat finds each item of your checklist met, or not applicable.
  several:  # in place of the labels above, where more than two seats debate
    clarify:
      ask: Some missing information could change the plan. The seats will get only the questions that you answer.
    rule:
      ask: The seats raised these objections. Every synthesis will follow any ruling that you make.
    corrections: Corrections to the answers
    correction: {wrong: wrong, missing: missing, both_missed: missed by all}
    framings: Where the framings differ
    same_rules: No seat listed a rule alone, or in other words than the rest.
    cross_read: Reading the other models (round 2)
    summary_by: Summary of the other positions, by
    no_editor: *no_editor_en
    disputed: the seats differ
  # What the HTML page calls rounds, fields and values that have no label above.
  rounds:
    edit: The one answer
    cross_read: Reading each other (round 2)
    clarify: Your answers
    rule: Your rulings
  fields:
    fault: Faults found in the brief
    correction: Corrections to the answers
    check: Your checklist
    contradiction: Contradictions
    bypass: Possible bypasses
    constraint: Constraints
    prohibition: Prohibitions
    first: One side
    second: The other
    rule_id: Rule
    tag: Standing
    lightning: Striking
    user_decisions: For you to decide
  values: *level_en
  kind: *bypass_en

fr:
  form:
    description: "Deux modèles répondent seuls puis se vérifient, et un rédacteur écrit la réponse unique. Aucun désaccord ne peut être gommé."
    inputs:
      brief: "Le plan, la conception ou la décision à examiner, avec ses contraintes et ce qui est exclu."
      roles: "Des rôles tels que legal et security. Chacun reçoit un siège de plus."
      checklist: "Vos propres points. Chaque siège répond à chacun d’eux."
      tools: "Des outils pour les sièges, comme `calculate`. Avec des pièces jointes, ils ont déjà `search`, `read` et `calculate`."
      judge: "Ajouter un troisième modèle, qui pèse les deux positions à la fin."
      language: "La langue des titres du rapport. `auto` suit celle de l’énoncé."
  title: Dialogue contradictoire entre deux LLM
  colon: "\u00a0: "
  open_quote: "«\u00a0"
  close_quote: "\u00a0»"
  none: Aucun.
  otherwise: "Hypothèse retenue sans réponse :"
  clarify:
    ask: Des informations manquantes pourraient changer le plan. Seules les questions auxquelles vous répondez seront transmises aux deux modèles.
    answer: répondre à des questions, par identifiant
    assume: continuer avec les hypothèses indiquées
  rule:
    ask: Les modèles ont soulevé ces objections. Les deux synthèses suivront vos arbitrages.
    rule: trancher des objections, par identifiant
    skip: les laisser aux synthèses
  source: {editor: Rédacteur, brief: Le brief}
  answer: Réponse
  no_editor: &no_editor_fr Le rédacteur n'a pas donné de réponse ; voici la recommandation de chaque modèle.
  appendix: "Annexe\u00a0: le débat"
  appendix_note: Tout ce qui suit montre comment la réponse a été obtenue.
  rules_below: Les règles de l'énoncé sont désignées par leur identifiant. Leur texte figure dans le tableau, à la fin de la synthèse.
  first_answer: Première réponse, écrite sans concertation
  in_outline: En résumé
  faults: Défauts relevés dans l'énoncé
  in_other_words: Autrement dit
  corrections: Corrections apportées aux deux réponses
  withdrawn_by: Retiré par
  your_plan: Votre plan
  severity: {decisive: décisif, useful: utile, minor: mineur}
  correction: {wrong: erreur, missing: oubli, both_missed: oubli des deux}
  by_editor: {refuted: rejeté par le rédacteur, omitted: non traité par le rédacteur}
  decide: Ce que vous devez décider
  charge: Reproché à
  as_a: comme A
  unsettled: Désaccords qui subsistent
  assumed: Le débat a reposé sur ces hypothèses, que vous n'avez pas confirmées
  context: Contexte reformulé
  intent: Intention
  goal: But final
  constraints: Contraintes
  prohibitions: Interdictions
  success_criteria: Critères de succès
  failure_criteria: Critères d'échec
  room_to_improvise: Marge d'improvisation
  assumptions: Hypothèses
  your_answers: Vos réponses
  level: &level_fr {low: faible, medium: moyenne, high: élevée}
  position: Position initiale (Round 1)
  branches: Branches de décision
  depth: profondeur
  depends_on: dépend de
  choices: Choix proposés
  risks: Principaux risques
  angles: Angles morts (Round 1)
  dropped: Écarté
  slop:
    generic: Il tient encore quand on remplace le sujet
    off topic: Il repose sur un élément étranger au sujet
    looks generic: À en juger par son seul vocabulaire, il pourrait valoir pour tout sujet.
    untested: Aucun modèle n'a soumis certains de ces angles au test du remplacement.
  quote:
    verified: citation vérifiée
    unverified: citation non vérifiée
    not_found: ces mots sont introuvables
    too_short: trop courte pour prouver quoi que ce soit
    misattributed: "source réelle\u00a0:"
  not_kept: Règles qu'une recommandation n'affirme pas respecter
  omitted_by: omis par
  framings: Là où les deux cadrages diffèrent
  only_listed_by: Relevé seulement par
  worded_differently: Formulé différemment
  same_rules: Les deux modèles ont relevé les mêmes règles, dans les mêmes termes.
  claim_of: Selon
  alleged: Contournement signalé au Round 2
  against: contre
  outcome:
    winner: Dans les deux ordres de lecture, le juge a choisi
    no_winner: Dans les deux ordres de lecture, le juge vous laisse le choix.
    inconsistent: Pas de gagnant. Le verdict a changé avec l'ordre de lecture.
    incomplete: Pas de gagnant. Le juge n'a pas rendu de verdict lisible dans les deux ordres.
  move:
    inversion: Inversion de direction
    time_shift: Décalage temporel
    nail_test: Test du clou
    scale_change: Changement d'échelle
    viewpoint_flip: Inversion de point de vue
    fusion: Fusion ou combinaison
    subtraction: Soustraction ou contrainte extrême
    analogy: Transfert analogique
  tag: {to_verify: à vérifier, speculative: spéculatif}
  cross_read: Lecture de l'autre LLM (Round 2)
  summary_by: Résumé de l'autre position, par
  contradictions: Contradictions détectées
  bypasses: Contournements silencieux potentiels
  raised_by: soulevé par
  same_as: rejoint
  type: {factual: Factuelle, logical: Logique, constraint: Contrainte, priority: Priorité}
  bypass: &bypass_fr
    diluted_constraint: Contrainte diluée
    changed_metric: Métrique de succès modifiée
    broken_prohibition: Interdiction violée
  conflict: Incompatibilité
  impact: Impact
  question: Question à l'utilisateur
  ruling: Votre arbitrage
  synthesis: Synthèse (Round 3)
  agreements: Points compatibles
  fates: Points contradictoires
  complementary_angles: Angles complémentaires
  fragile_angles: Angles problématiques
  recommendation: Recommandation
  unvalidated_assumptions: Hypothèses non validées et zones d'ignorance
  verifications: Éléments nécessitant vérification externe
  rules: Les règles du brief face à chaque recommandation
  rules_note: Ce sont les affirmations des modèles. Rien ne les a vérifiées.
  rule_column: Règle
  status:
    conceded: concédé
    withdrawn: retiré
    stands: confirmé
    wrong: erroné
    built_in: intégré à la réponse
    refuted: réfuté
    choice: laissé à votre choix
    worked_out: tranché d'après l'énoncé
    too_small: trop mince pour la réponse
    open: non résolu
    resolved: résolu
    user_decides: à vous de trancher
    disputed: avis divergents
    omitted: omis
    absent: absent
    kept: respectée
    relaxed: assouplie
    broken: enfreinte
    unknown: inconnu
    met: satisfait
    fails: non satisfait
    not_applicable: sans objet
  judgement: Juge final
  reading: Lecture
  disagreements: Points de désaccord
  coherence: Cohérence
  arbitration: Arbitrage en faveur de
  options: Deux options
  warning: Avertissement
  warning_text: >-
    Seule la cohérence interne du plan est éprouvée ici, et non sa validité externe ou sa
    faisabilité réelle. Un plan sans faille logique peut tout de même échouer sur le terrain.
  checklist: Votre liste de contrôle
  checklist_note: Ce sont les réponses des modèles eux-mêmes. Rien ne les a vérifiées.
  not_met: Points de votre liste de contrôle non satisfaits ou incertains
  all_met: Pour chaque modèle, tous les points de votre liste de contrôle sont satisfaits ou sans objet.
  several:
    clarify:
      ask: Des informations manquantes pourraient changer le plan. Seules les questions auxquelles vous répondez seront transmises aux modèles.
    rule:
      ask: Les modèles ont soulevé ces objections. Toutes les synthèses suivront vos arbitrages.
    corrections: Corrections apportées aux réponses
    correction: {wrong: erreur, missing: oubli, both_missed: oubli de tous}
    framings: Là où les cadrages diffèrent
    same_rules: Aucun modèle n'a relevé une règle seul, ni en d'autres termes que les autres.
    cross_read: Lecture des autres LLM (Round 2)
    summary_by: Résumé des autres positions, par
    no_editor: *no_editor_fr
    disputed: avis divergents
  rounds:
    edit: La réponse unique
    cross_read: Lecture croisée (Round 2)
    frame: Cadrage de la demande
    clarify: Vos réponses
    rule: Vos arbitrages
    verdict: Comparaison des deux lectures
  fields:
    fault: Défauts relevés dans l'énoncé
    correction: Corrections apportées aux réponses
    check: Votre liste de contrôle
    roles: Rôles
    sides: Cohérence
    side: Partie
    contradiction: Contradictions
    bypass: Contournements possibles
    constraint: Contraintes
    prohibition: Interdits
    questions: Questions
    first: D'un côté
    second: De l'autre
    rule: Règle
    rule_id: Règle
    how: Comment
    move: Mouvement
    tag: Statut
    angle: Angle
    potential: Potentiel
    lightning: Percutant
    same_as: Identique à
    user_decisions: À vous de décider
  values: *level_fr
  kind: *bypass_fr

zh:
  form:
    description: "两个模型先独立作答、再互相核查，由编辑写出一份答复。任何分歧都不会被抹平。"
    inputs:
      brief: "要审视的方案、设计或决定，以及它的约束条件和禁止事项。"
      roles: "例如 legal、security 等角色，每个角色增加一个席位。"
      checklist: "您自己关心的事项，每个席位都会逐项作答。"
      tools: "供席位使用的工具，例如 `calculate`。有附件时会自动提供 `search`、`read` 和 `calculate`。"
      judge: "增加第三个模型，在最后权衡双方。"
      language: "报告标题所用的语言。`auto` 表示跟随任务说明。"
  title: 双模型矛盾对话
  colon: ：
  none: 无。
  otherwise: 若不回答，则假设：
  clarify:
    ask: 有些缺失的信息可能改变方案。只有您回答了的问题才会转给双方。
    answer: 按编号回答问题
    assume: 按所列假设继续
  rule:
    ask: 双方提出了以下异议。两份综合意见都会遵循您的裁定。
    rule: 按编号作出裁定
    skip: 留给综合阶段处理
  source: {editor: 编辑, brief: 简报}
  answer: 答复
  no_editor: 编辑未能给出答复，以下是双方各自的建议。
  appendix: 附录：辩论过程
  appendix_note: 以下内容说明这份答复是如何得出的。
  rules_below: 任务说明中的规则以编号列出，原文见综合部分末尾的表格。
  first_answer: 独立写成的初步答复
  in_outline: 要点
  faults: 任务说明中发现的问题
  in_other_words: 换言之
  corrections: 对两份答复的更正
  withdrawn_by: 撤回方
  your_plan: 您的方案
  severity: {decisive: 关键, useful: 有用, minor: 次要}
  correction: {wrong: 有误, missing: 遗漏, both_missed: 双方均遗漏}
  by_editor: {refuted: 编辑不予采纳, omitted: 编辑未作交代}
  decide: 需要您决定的事项
  charge: 针对
  as_a: 同 A
  unsettled: 仍有分歧
  assumed: 讨论基于以下未经您确认的假设
  context: 背景重述
  intent: 意图
  goal: 最终目标
  constraints: 约束条件
  prohibitions: 禁止事项
  success_criteria: 成功标准
  failure_criteria: 失败标准
  room_to_improvise: 自由发挥空间
  assumptions: 假设
  your_answers: 您的答复
  level: &level_zh {low: 低, medium: 中, high: 高}
  position: 初始立场（第 1 轮）
  branches: 决策分支
  depth: 深度
  depends_on: 取决于
  choices: 建议的选择
  risks: 主要风险
  angles: 盲点（第 1 轮）
  dropped: 已剔除
  slop:
    generic: 换掉主题后依然成立
    off topic: 所依据的内容与本主题无关
    looks generic: 仅从用词判断，它可能适用于任何主题。
    untested: 其中部分视角未经模型做替换测试。
  quote:
    verified: 引文已核实
    unverified: 引文未通过核实
    not_found: 找不到这段话
    too_short: 太短，不足为据
    misattributed: 实际出处：
  not_kept: 建议中未声明遵守的规则
  omitted_by: 遗漏方
  framings: 双方对简报理解的差异
  only_listed_by: 仅见于
  worded_differently: 措辞不同
  same_rules: 双方列出的规则及措辞完全相同。
  claim_of: 自述方
  alleged: 第 2 轮指出的绕过
  against: 指向
  outcome:
    winner: 两种阅读顺序下，评审都选择了
    no_winner: 两种阅读顺序下，评审都把选择留给您。
    inconsistent: 没有胜方。裁定随阅读顺序而改变。
    incomplete: 没有胜方。评审未能在两种顺序下都给出可读的裁定。
  move:
    inversion: 方向反转
    time_shift: 时间平移
    nail_test: 钉子测试
    scale_change: 尺度变换
    viewpoint_flip: 视角反转
    fusion: 融合
    subtraction: 减法或极端约束
    analogy: 类比迁移
  tag: {to_verify: 待核实, speculative: 推测}
  cross_read: 交叉阅读（第 2 轮）
  summary_by: 对方立场摘要，来自
  contradictions: 矛盾
  bypasses: 可能的隐性绕过
  raised_by: 提出方
  same_as: 同
  type: {factual: 事实矛盾, logical: 逻辑矛盾, constraint: 约束矛盾, priority: 优先级矛盾}
  bypass: &bypass_zh
    diluted_constraint: 约束被稀释
    changed_metric: 成功标准被改动
    broken_prohibition: 违反禁止事项
  conflict: 冲突所在
  impact: 影响
  question: 请您回答
  ruling: 您的裁定
  synthesis: 综合（第 3 轮）
  agreements: 一致之处
  fates: 矛盾之处
  complementary_angles: 互补的视角
  fragile_angles: 存疑的视角
  recommendation: 建议
  unvalidated_assumptions: 未经验证的假设与未知之处
  verifications: 需要外部核实的事项
  rules: 各方建议对简报规则的遵守情况
  rules_note: 以下是各方的自述，未经核实。
  rule_column: 规则
  status:
    conceded: 已让步
    withdrawn: 已撤回
    stands: 成立
    wrong: 有误
    built_in: 已写入答复
    refuted: 已驳回
    choice: 留给您选择
    worked_out: 已依据任务说明算清
    too_small: 太小，未写入答复
    open: 未解决
    resolved: 已解决
    user_decides: 由您决定
    disputed: 双方意见不一
    omitted: 被遗漏
    absent: 缺席
    kept: 遵守
    relaxed: 放宽
    broken: 违反
    unknown: 不确定
    met: 满足
    fails: 未满足
    not_applicable: 不适用
  judgement: 最终评审
  reading: 审阅
  disagreements: 分歧
  coherence: 内部一致性
  arbitration: 裁定支持
  options: 两个选项
  warning: 提醒
  warning_text: 本对话只检验方案的内部一致性，不检验其外部有效性或实际可行性。逻辑自洽的方案在实践中仍可能失败。
  checklist: 您的检查清单
  checklist_note: 以下是各方自己的回答，未经核实。
  not_met: 检查清单中未满足或存疑的条目
  all_met: 各方均认为检查清单的每一条都已满足或不适用。
  several:
    clarify:
      ask: 有些缺失的信息可能改变方案。只有您回答了的问题才会转给各方。
    rule:
      ask: 各方提出了以下异议。每份综合意见都会遵循您的裁定。
    corrections: 对各份答复的更正
    correction: {wrong: 有误, missing: 遗漏, both_missed: 各方均遗漏}
    framings: 各方对简报理解的差异
    same_rules: 没有仅由一方列出的规则，措辞也没有出入。
    cross_read: 交叉阅读（第 2 轮）
    summary_by: 其他各方立场摘要，来自
    disputed: 各方意见不一
    no_editor: 编辑未能给出答复，以下是各方的建议。
  rounds:
    edit: 最终答复
    cross_read: 交叉阅读（第 2 轮）
    frame: 界定问题
    clarify: 您的答复
    rule: 您的裁定
    verdict: 两次评阅的比较
  fields:
    fault: 任务说明中发现的问题
    correction: 对答复的更正
    check: 您的检查清单
    roles: 角色
    sides: 内部一致性
    side: 一方
    contradiction: 矛盾
    bypass: 可能的绕过
    constraint: 约束
    prohibition: 禁止事项
    questions: 问题
    first: 一方
    second: 另一方
    rule: 规则
    rule_id: 规则
    how: 方式
    move: 思路
    tag: 性质
    angle: 角度
    potential: 潜力
    lightning: 亮点
    same_as: 等同于
    user_decisions: 由您决定
  values: *level_zh
  kind: *bypass_zh
