protorun: 1
name: crowd
description: Many seats at once.
inputs:
  brief: {type: string}
  count: {type: integer}
seats:
  voter: {role: architect, replicas: "{{ inputs.count }}"}
preamble: "{{ inputs.brief | quote }}"
rounds:
  - id: speak
    ask: voter
    prompt: Take a position.
    output: reply
    validate:
      - {use: words, at: reasons, max: 40}
