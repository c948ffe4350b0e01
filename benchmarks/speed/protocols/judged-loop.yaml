protorun: 1
name: judged-loop
description: The loop, with a ledger entry, a ledger view, a verdict and a condition at every call.
inputs:
  brief: {type: string}
  count: {type: integer}
seats:
  a: {role: architect}
preamble: "{{ inputs.brief | quote }}"
rounds:
  - id: loop
    repeat: {max: "{{ inputs.count }}", until: verdicts.vote.tie}
    rounds:
      - id: speak
        ask: a
        sees: {points: {from: ledger, iterations: previous}}
        prompt: "Answer this: {{ points }}"
        output: reply
        validate:
          - {use: words, at: reasons, max: 40}
        ledger:
          point: {at: claim, prefix: C}
      - id: vote
        judge: {use: majority, from: speak, field: answer}
  - id: sign_off
    gate: {choices: [accept], default: accept}
    prompt: Accept the result?
