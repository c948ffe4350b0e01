type: object
additionalProperties: false
required: [reasoning, answer, confidence]
properties:
  reasoning: {type: string, minLength: 1, description: "How you get there, step by step."}
  answer:
    type: string
    minLength: 1
    enum: "{{ inputs.options or none }}"
    description: The final answer alone, in its shortest form, with no explanation.
  confidence: {type: number, minimum: 0, maximum: 1, description: The chance that you are right.}
