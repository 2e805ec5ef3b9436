- insert:
    - id: postil
      name: dsh-plugin-postil
