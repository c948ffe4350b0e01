protorun: 1
name: waves
description: Nine calls in five waves. Two seats speak four times, and a third concludes.
inputs:
  brief: {type: string}
seats:
  a: {role: architect}
  b: {role: challenger}
  c: {role: arbiter}
preamble: "{{ inputs.brief | quote }}"
rounds:
  - &round
    id: frame
    ask: [a, b]
    prompt: Frame the question.
    output: reply
    validate:
      - {use: words, at: reasons, max: 40}
  - <<: *round
    id: position
    sees: {mine: {from: frame, by: self}}
    prompt: "Take a position. You framed it so: {{ mine }}"
  - <<: *round
    id: object
    sees: {theirs: {from: position, by: others}}
    prompt: "Object to this: {{ theirs }}"
    ledger:
      objection: {at: claim, prefix: C}
  - <<: *round
    id: answer
    sees: {objections: {from: ledger, by: others}}
    prompt: "Answer these objections: {{ objections }}"
  - <<: *round
    id: conclude
    ask: c
    sees: {answers: {from: answer}}
    prompt: "Conclude: {{ answers }}"
