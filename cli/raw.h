/* Raw bytes as a tensor: FILE:raw=TYPE[,shape=AxB][,offset=N][,strides=AxB][,endian=big] */
#ifndef CLI_RAW_H
#define CLI_RAW_H

#include "message.h"

/* Whether what follows FILE: is such a description. */
bool is_raw_description(const char *text);
outcome load_raw(const char *path, const char *text, snug_tensor **tensor);

#endif
