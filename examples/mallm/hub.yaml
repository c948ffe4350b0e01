protorun: 1
name: hub
title: Hub and spokes
description: One agent drafts and hears everyone. The others hear only the drafter. MALLM calls this `report`.

inputs:
  brief: {type: string, description: The question.}
  options: {type: array, items: {type: string}, default: [], description: The possible answers.}

seats:
  hub: {}
  spoke: {replicas: 2}

preamble: |
  The question:
  {{ inputs.brief | quote }}

rounds:
  - id: discussion
    repeat: {max: 10, until: verdicts.outcome.decided}
    rounds:
      - id: draft
        ask: hub
        sees:
          heard: {from: [draft, respond], last: 2}
        prompt: |
          {{ heard }}
          Draft a solution, taking account of any responses above.
        output: library/answer

      - id: respond
        ask: spoke
        sees:
          heard: {from: [draft, respond], by: [hub, self], last: 2}
        prompt: |
          {{ heard }}
          Check the latest draft, and give the answer that you would stand by.
        output: library/answer

      - id: outcome  # it ends when all the spokes give one answer
        judge: {use: threshold, from: respond, field: answer, share: 1}
