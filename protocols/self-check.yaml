# yaml-language-server: $schema=../schemas/protocol.schema.json
protorun: 1
name: self-check
title: Self-check
description: One model answers, checks its answer and revises it. The baseline for a debate on an open question.

inputs:
  brief: {type: string, description: "The plan, design or decision to examine."}
  calls:
    type: integer
    minimum: 1
    maximum: 100
    default: 3
    description: How many calls to make. 1 only answers, and each further two check and revise.

seats:
  a: {name: A}  # named as in dual-llm, so that one choice of model serves both

rounds:
  - id: answer
    ask: a
    prompt: "{{ inputs.brief }}"  # and nothing else, as when it is pasted into a chat

  - id: improve
    when: inputs.calls > 2
    repeat: {max: "{{ [(inputs.calls - 1) // 2, 1] | max }}"}
    rounds:
      - id: check
        ask: a
        sees:
          latest: &latest {from: [answer, revise], last: 1}
        prompt: |
          {% include "self-check/so-far.md" %}
          Check that answer as if the person would act on it tomorrow. Redo its sums and dates from
          the brief, and follow its advice to see where it would fail or break one of their
          conditions. List what is wrong and what is missing, each with its workings, and say
          whether it would change their decision.
      - id: revise
        ask: a
        sees:
          latest: *latest
          findings: {from: check, last: 1}
        prompt: |
          {% include "self-check/so-far.md" %}
          Your check of it:
          {{ findings }}

          {% include "self-check/revise.md" %}

  - id: polish  # the call that is left over from an even number
    when: inputs.calls is even
    ask: a
    sees:
      latest: *latest
    prompt: |
      {% include "self-check/so-far.md" %}
      Check its sums, dates and advice against the brief.
      {% include "self-check/revise.md" %}

outputs:
  answer: "{{ (rounds.polish or rounds.revise or rounds.answer).output }}"
