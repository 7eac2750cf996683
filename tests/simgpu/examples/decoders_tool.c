/* Stands for rocDecode and rocJPEG, which need a GPU's video engine. */

int rocDecDecodeFrame(void *decoder, void *picture)
{
    return decoder == picture ? 5 : 0;
}

int rocJpegStreamDestroy(void *stream)
{
    return stream ? 6 : 0;
}
