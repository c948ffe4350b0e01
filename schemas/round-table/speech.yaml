type: object
additionalProperties: false
required: [action, responds_to, speech, in_short, open_questions]
properties:
  action: {enum: [state, question, add, rebut, revise, synthesize]}
  responds_to:
    enum: "{{ previous | rejectattr('seat', 'eq', seat.id) | map(attribute='id') | list or ['topic'] }}"
  speech: {type: string, minLength: 1, description: "plain prose, without the action or the closing sentence"}
  in_short: {type: string, minLength: 1, description: one sentence of at most 30 words or 60 Chinese characters}
  open_questions:
    type: array
    maxItems: 3
    description: usually none, seldom more than one; a new question that matters and that argument alone cannot settle
    items: {type: string, minLength: 1}
