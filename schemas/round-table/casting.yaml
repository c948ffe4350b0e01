type: object
additionalProperties: false
required: [roles, why, question]
properties:
  roles:
    type: array
    minItems: 3
    maxItems: 5
    uniqueItems: true
    items:
      # Where enough roles can be played as they ask, only those are offered.
      enum: >-
        {{ (library | selectattr('available') if library | selectattr('available') | list | length >= 3
            else library) | map(attribute='id') }}
  why: {type: string, minLength: 1, description: "for the user: what each brings, and who will oppose whom"}
  question: {type: string, minLength: 1, description: the opening question}
