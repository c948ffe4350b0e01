# yaml-language-server: $schema=../schemas/protocol.schema.json
protorun: 1
extends: shared/decision.yaml
name: red-team
title: Red team
description: One seat attacks a document and another revises it. No requirement is dropped unseen.

inputs:
  brief: {description: The document to attack and revise.}
  requirements:
    type: array
    format: lines
    items: {type: string, pattern: '\S'}
    default: []
    description: What the revised document must still say, one on each line, besides what it requires itself.
  rounds: {type: integer, minimum: 1, default: 3, description: The most revisions.}

seats:
  attacker: {system: You look for the ways in which a document would fail those who rely on it.}
  reviser: {system: You revise a document for its owner. You change what must change and no more.}

rounds:
  - id: attack
    ask: attacker
    prompt: {include: red-team/attack.md}
    output: red-team/attack
    validate:
      - {use: quotes, at: requirements.quote, in: brief, min_words: 2}
    ledger:
      given: {input: requirements, prefix: L, settled_by: kept}
      requirement: {at: requirements, prefix: R, text: requirement, settled_by: kept}
      objection: &objection {at: objections, prefix: O, text: objection, settled_by: [fixed, withdrawn]}

  - id: mend
    when: ledger | of_kind('objection', 'given')
    repeat:
      max: "{{ inputs.rounds }}"
      until: >-
        not ledger | of_kind('objection') | rejectattr('settled') | selectattr('item.severity', 'eq', 'decisive')
        and not ledger | of_kind('requirement', 'given') | rejectattr('settled')
        and not rounds.revise.output.requirements | rejectattr('status', 'eq', 'kept')
    rounds:
      - id: revise
        ask: reviser
        sees:
          draft: &draft {from: revise, last: 1, fields: [document]}
          requirements: &requirements {from: ledger, kind: [requirement, given], annotations: false}
          objections: {from: ledger, kind: objection, status: [open, stands, disputed]}
          admissions: {from: revise, last: 1, fields: [requirements]}
          findings: {from: check, last: 1, fields: [earlier, requirements]}
        prompt: {include: red-team/revise.md}
        output: red-team/revise
        accounts:  # the reviser answers for each, and its word settles none
          - {for: objections, at: objections, decides: false}
          - {for: requirements, at: requirements, decides: false}

      - id: check
        ask: attacker
        sees:
          draft: *draft
          requirements: *requirements
          objections: {from: ledger, kind: objection}  # all, since a revision can undo an earlier fix
          answers: {from: revise, last: 1, fields: [objections]}
        prompt: {include: red-team/check.md}
        output: red-team/check
        validate:  # `kept` without words that are really in the draft is struck out
          - {use: quotes, at: requirements.quote, in: draft, min_words: 2, on_fail: [repair, drop]}
        accounts:
          - {for: objections, at: earlier}
          - {for: requirements, at: requirements}
        ledger:
          objection: *objection

outputs:
  answer: {include: red-team/answer.md}
  shared_answer: |
    {% set is_shared = true %}
    {% include "red-team/answer.md" %}
  document: "{{ rounds.revise.output.document if rounds.revise else inputs.brief }}"
  changes: {include: red-team/changes.md}

labels: {include: red-team/labels.yaml}
report: {include: red-team/report.md}
