/* Our exports of AMD's marker API, which pass each call on to a real library if any. */
#ifndef RTL_TRACER_ROCTX_H
#define RTL_TRACER_ROCTX_H

/* What the program should be given for `function`, which a library has under that name. */
void *roctx_stand_in(const char *name, void *function);

#endif
