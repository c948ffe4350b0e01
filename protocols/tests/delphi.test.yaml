inputs: {brief: "What would most shorten our clinic's waiting time?"}
tests:
  - name: the panel proposes, rates blind, hears anonymous feedback and converges
    replies:
      propose: {proposals: [Send texts the day before]}
      propose.panellist-1: {proposals: [Open on Saturdays]}
      candidates: {proposals: [Text reminders, Saturday hours]}
      rate:1.panellist-1.1: {comment: Patients ignore texts., rating: 2}
      rate:1.panellist-2.1: {comment: No-shows are the cause., rating: 9}
      rate:1.panellist-1.2: {comment: Staff are already tired., rating: 5}
      rate:1: {rating: 6}
      rate:2.panellist-1.1: {rating: 7}
      rate:2.panellist-2.1: {rating: 8}
      rate:2.panellist-3.1: {rating: 7}
      rate:2: {rating: 6}
    expect:
      calls: {propose: 4, candidates: 1, rate: 16}
      that: [verdicts.outcome.winner == 'Text reminders', verdicts.outcome.consensus]
      prompts:
        propose: {lacks: Open on Saturdays}
        candidates: {contains: Open on Saturdays, lacks: panellist-1}
        rate:1: {lacks: [Patients ignore texts., median]}
        rate:2.panellist-3.1:
          contains: [median was 6., all between 2 and 9, Patients ignore texts.]
          lacks: [panellist-1, panellist-2, Staff are already tired., "rating: 9"]
      report:
        contains:
          - "| Text reminders | 6 | 7 |"
          - "panellist-1 (Rating round 2): 2 → 7"
          - agreed on every item in rating round 2

  - name: given options are rated as they are, and a stable split ends it
    inputs: {options: [Text reminders], agents: 2}
    replies:
      panellist-1: {rating: 1}
      panellist-2: {rating: 9}
    expect:
      calls: 4
      that: [verdicts.outcome.stable, not verdicts.outcome.consensus]
      report: {contains: [No rating changed in rating round 2, no consensus]}

  - name: ratings that keep moving stop at the limit
    inputs: {options: [Text reminders], agents: 2}
    replies:
      panellist-1: [{rating: 1}, {rating: 2}, {rating: 3}]
      panellist-2: {rating: 9}
    expect:
      calls: 6
      report: {contains: "It reached its limit, round 3"}
