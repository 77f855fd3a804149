console.log(self.__WB_MANIFEST);
