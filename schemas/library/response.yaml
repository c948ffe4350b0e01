type: object
additionalProperties: false
required: [response, answer]
properties:
  response: {type: string, minLength: 1, description: "Your full reply, with its reasons."}
  answer:
    type: string
    minLength: 1
    enum: "{{ inputs.options or none }}"
    description: Your conclusion alone, in its shortest form. For an open question, one sentence.
