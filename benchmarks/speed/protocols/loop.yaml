protorun: 1
name: loop
description: One call after another, each of which reads the one before.
inputs:
  brief: {type: string}
  count: {type: integer}
seats:
  a: {role: architect}
preamble: "{{ inputs.brief | quote }}"
rounds:
  - id: loop
    repeat: {max: "{{ inputs.count }}"}
    rounds:
      - id: speak
        ask: a
        sees: {before: {from: speak, last: 1}}
        prompt: "Improve on this: {{ before }}"
        output: reply
        validate:
          - {use: words, at: reasons, max: 40}
