protorun: 1
name: ring
title: Ring
description: Agents speak in turn, and each hears only the one before. MALLM calls this `relay`.

inputs:
  brief: {type: string, description: The question.}
  options: {type: array, items: {type: string}, default: [], description: The possible answers.}

seats:
  agent: {replicas: 3}

preamble: |
  The question:
  {{ inputs.brief | quote }}

rounds:
  - id: discussion
    repeat: {max: 10, until: verdicts.outcome.decided}
    rounds:
      - id: speak
        ask: agent
        order: in-turn
        sees:
          heard: {from: speak, by: [self, predecessor], last: 2}
        prompt: |
          {{ heard }}
          Give your solution. Improve on any above where you can.
        output: library/answer

      - id: outcome
        judge: {use: threshold, from: speak, field: answer, share: 1}
