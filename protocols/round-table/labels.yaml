en:
  title: Round table
  lead: [conclusions, open_questions, actions]  # the sections that open the HTML page
  caveats: [simulated]  # said even where the report template is not used
  colon: ": "
  open_tag: ""
  close_tag: ""
  table: Round table
  simulated: The voices are simulated by language models. Nothing here was said or endorsed by the people named or described, and none of it is professional advice.
  background: Background
  participants: Participants
  discussion: Discussion
  round: Round {}
  question: Guiding question
  action:
    state: State
    question: Question
    add: Add
    rebut: Rebut
    revise: Revise
    synthesize: Synthesize
  answers: in answer to {}, round {}
  in_short: In short
  absent: Absent
  rift: The deepest rift
  assumptions: Assumptions
  proposed: Proposed next question
  deeper: Or, to go deeper
  converge: The table has run for {} rounds. Consider converging.
  choice:
    go: start the discussion
    continue: take up the proposed question
    end: write the conclusions
    end_early: stop before the minimum number of rounds; the document will say so
    deepen: stay on this rift with the narrower question
    swap: bring in a role or someone you describe (add), and optionally send one out (remove)
    dismiss: send a speaker out (remove), with nobody in their place
    steer: direct the next round in your own words, or just type them
  chose: {continue: continue, end: end, deepen: deepen, swap: swap, dismiss: dismiss, steer: steer}
  author: {moderator: Moderator, user: User}
  by_default: By default
  joins: "{} joins the table"
  leaves: "{} leaves the table"
  ended_early: "The discussion was ended early, on request. Rounds held: {}, of a minimum of {}."
  conclusions: Conclusions
  settled: Points settled
  open_questions: Open questions
  set_aside: proposed and set aside
  unreviewed: "The speakers raised these. The record does not say whether a later round settled them:"
  actions: Suggested actions
  last_note: "The moderator's last note:"
  last_words: "The moderator posted no note either. Each speaker's last position:"
  not_given:
    conclusions: No conclusions were given.
    open_questions: No open questions were given or raised.
    actions: No suggested actions were given.
  # What the HTML page calls rounds and fields that have no label above.
  rounds:
    seat: The table
    begin: Start
    reseat: The new table
    next: Your choice
    swap: The new table
  fields:
    question: Questions
    next_question: Proposed next question
    deeper_question: Or, to go deeper

fr:
  title: Table ronde
  form:
    description: "Trois à cinq penseurs ou collègues simulés débattent par tours. Un modérateur suit le désaccord le plus profond, et vous orientez."
    inputs:
      brief: "Le sujet ou la question à discuter."
      context: "Le contexte, que chaque intervenant reçoit en entier."
      roles: "Trois à cinq rôles, ou des personnes décrites en une phrase. À défaut, le modérateur compose la table."
      min_rounds: "Là où la table s’arrête sans vous. Une fin plus précoce est signalée dans le document."
      max_rounds: "Après ce tour, le seul choix est de terminer."
      language: "La langue de la discussion. `auto` suit celle du sujet."
  colon: "\u00a0: "
  table: Table ronde
  simulated: Les voix sont simulées par des modèles de langage. Les personnes nommées ou décrites n'ont ni tenu ni approuvé ces propos, qui ne valent pas avis professionnel.
  background: Contexte
  participants: Participants
  discussion: Discussion
  round: Tour {}
  question: Question directrice
  action:
    state: Exposer
    question: Questionner
    add: Compléter
    rebut: Réfuter
    revise: Rectifier
    synthesize: Synthétiser
  answers: en réponse à {}, tour {}
  in_short: En bref
  absent: Absent
  rift: Le désaccord de fond
  assumptions: Présupposés
  proposed: Question proposée pour la suite
  deeper: Ou, pour approfondir
  converge: La table en est à {} tours. Il serait temps de converger.
  choice:
    go: ouvrir la discussion
    continue: passer à la question proposée
    end: rédiger les conclusions
    end_early: arrêter avant le nombre minimal de tours ; le document le signalera
    deepen: rester sur ce désaccord avec la question plus étroite
    swap: faire entrer un rôle ou une personne que vous décrivez (add) et, au besoin, faire sortir quelqu'un (remove)
    dismiss: faire sortir un intervenant (remove), sans le remplacer
    steer: orienter le prochain tour avec vos mots, que vous pouvez taper directement
  chose: {continue: continuer, end: terminer, deepen: approfondir, swap: remplacer, dismiss: retirer, steer: orienter}
  author: {moderator: Modérateur, user: Utilisateur}
  by_default: Par défaut
  joins: "{} rejoint la table"
  leaves: "{} quitte la table"
  ended_early: "La discussion a été écourtée sur demande. Tours tenus : {}, pour un minimum de {}."
  conclusions: Conclusions
  settled: Points tranchés
  open_questions: Questions ouvertes
  set_aside: proposée puis laissée de côté
  unreviewed: "Les intervenants ont soulevé ces questions. Rien n'indique si un tour ultérieur les a tranchées :"
  actions: Actions suggérées
  last_note: "Dernière note du modérateur :"
  last_words: "Le modérateur n'a pas non plus laissé de note. Dernière position de chaque intervenant :"
  not_given:
    conclusions: Aucune conclusion n'a été fournie.
    open_questions: Aucune question ouverte n'a été fournie ni soulevée.
    actions: Aucune action n'a été suggérée.
  rounds:
    casting: Choix des participants
    seat: La table
    begin: Ouverture
    reseat: La nouvelle table
    speak: Les interventions
    moderate: La synthèse du modérateur
    next: Votre choix
    swap: La nouvelle table
    closing: Conclusion
  fields:
    question: Questions
    responds_to: En réponse à
    speech: Intervention
    diagram: Schéma
    next_question: Question suivante proposée
    deeper_question: Ou, pour approfondir

zh:
  title: 圆桌讨论
  form:
    description: "三到五位模拟的思想家或同事分轮辩论。主持人追踪最深的分歧，由您引导方向。"
    inputs:
      brief: "要讨论的话题或问题。"
      context: "背景资料，每位发言者都会完整收到。"
      roles: "三到五个角色，或用一句话描述的人。留空则由主持人选定。"
      min_rounds: "无人作答时在这一轮结束。提前结束会在文档中注明。"
      max_rounds: "到这一轮后只能结束。"
      language: "讨论所用的语言。`auto` 表示跟随话题。"
  colon: ：
  open_tag: 【
  close_tag: 】
  table: 圆桌讨论
  simulated: 所有发言均由语言模型模拟，并非本人言论，也未经本人认可，不构成专业意见。
  background: 背景
  participants: 参会者
  discussion: 各轮讨论记录
  round: 第 {} 轮
  question: 引导问题
  action:
    state: 陈述
    question: 质疑
    add: 补充
    rebut: 反驳
    revise: 修正
    synthesize: 综合
  answers: 回应{}（第 {} 轮）
  in_short: 简言之
  absent: 缺席
  rift: 核心争议
  assumptions: 隐含假设
  proposed: 下一轮引导问题
  deeper: 若要深入
  converge: 已进行 {} 轮，建议考虑收敛。
  choice:
    go: 开始讨论
    continue: 接受引导问题，进入下一轮
    end: 结束讨论，撰写结论
    end_early: 未满最少轮数即结束，文档中会注明
    deepen: 围绕当前争议，用更具体的问题深挖
    swap: 引入新角色或您用一句话描述的人（add），也可同时请一位离席（remove）
    dismiss: 请一位离席（remove），不补新人
    steer: 用您自己的话引导下一轮，可直接输入
  chose: {continue: 继续, end: 结束, deepen: 深入, swap: 换人, dismiss: 离席, steer: 引导}
  author: {moderator: 主持人, user: 用户}
  by_default: 默认选项
  joins: "{}加入讨论"
  leaves: "{}离席"
  ended_early: 讨论应要求提前结束：共进行 {} 轮，少于最少的 {} 轮。
  conclusions: 最终结论
  settled: 已解决的问题
  open_questions: 未解决问题
  set_aside: 已提出但被搁置
  unreviewed: 以下问题由参会者提出，记录中未说明后续轮次是否已解决：
  actions: 行动建议
  last_note: 主持人的最后一次综述：
  last_words: 主持人也未提交综述。各参会者的最后立场：
  not_given:
    conclusions: 未提供最终结论。
    open_questions: 未提供未解决问题，参会者也未提出。
    actions: 未提供行动建议。
  rounds:
    casting: 选角
    seat: 入席
    begin: 开场
    reseat: 调整席位
    speak: 发言
    moderate: 主持人小结
    next: 您的选择
    swap: 调整席位
    closing: 总结
  fields:
    question: 问题
    responds_to: 回应
    speech: 发言
    diagram: 图示
    next_question: 建议的下一个问题
    deeper_question: 或者深入
